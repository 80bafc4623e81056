// Waits for a lab to come to rest after a change, going by the SMs' phases and the ports.
#pragma once

#include <set>

#include "harness/lab/moment.h"
#include "tools/lab/core/lab.h"

namespace ibconform::lab {

// A part of the fabric that cables hold together, and in which an SM runs.
struct Island {
  std::vector<SubnetManager*> sms;  // The one that should be master comes first.
  std::set<PortAddress> end_ports;
};

// The largest first. An SM without a cable is in none.
std::vector<Island> islands_of(Lab& lab);

// Make one before the change.
class Settling {
 public:
  explicit Settling(Lab& lab);

  // The master on either side of these ports must sweep.
  void expect_sweep_for(const std::set<PortAddress>& ports) { changed_ = ports; }
  // Every master must, as the SMs' files have changed.
  void expect_reread() { reread_ = true; }
  // Sweeps that have begun by now do not count.
  void count_sweeps_from_now();
  // At rest, each island has the right master, which is idle, and all its ports are Active.
  std::optional<Unrest> await(Clock::duration limit);

  // These two ask for less, as an operator may mean to leave the lab in disorder. They wait for as
  // long as it takes, and throw CouldNotTest if there is no hope.
  // That SM has swept. It is told to if it has not begun to after this long.
  void await_sweep_of(SubnetManager& sm, Clock::duration before_prompting);
  // The largest island has its master. SMs that never agree are for checks to find.
  void await_election();

 private:
  // The one way to wait. Returns whether `is_over` came true in time.
  bool wait(Clock::duration limit, Clock::duration before_prompting,
            const std::function<bool()>& is_over);
  std::optional<Unrest> among_sms(const Island& island) const;
  std::optional<Unrest> among_ports(const Island& island) const;
  std::optional<Unrest> look(const std::vector<Island>& islands) const;
  bool owes_sweep(const SubnetManager& sm, const Island& island) const;
  void prompt(const std::vector<Island>& islands) const;

  Lab& lab_;
  std::map<const SubnetManager*, unsigned> sweeps_before_;
  std::set<const SubnetManager*> were_sweeping_;
  std::set<PortAddress> changed_;
  bool reread_ = false;
};

}  // namespace ibconform::lab
