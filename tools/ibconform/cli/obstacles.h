// What can keep --wait-ready and --expect-master from letting a command go on.
#pragma once

#include "harness/fabric/sm_survey.h"
#include "tools/ibconform/cli/wait_ready.h"

namespace ibconform {

// The proof that a handover has happened.
struct ExpectedMaster {
  std::string name;
  NameMap names;
  const Inventory* record = nullptr;  // It may know a node that is away.

  // Nothing unless an SM elsewhere is master. Throws UsageError for a name that no node has, but
  // only at the `last_look` if a partition may hide the node until it is master.
  std::optional<WrongMaster> judge(Fabric& fabric, const std::vector<SurveyedSm>& sms,
                                   bool last_look) const;
};

// Which of the ports that are not Active a gate must wait for.
class StuckPorts {
 public:
  // With `only_compared`, nothing but the comparison with the record would report a port.
  StuckPorts(const Inventory* record, bool only_compared)
      : record_(record), only_compared_(only_compared) {}

  // Takes one look at the fabric. At the last, only a port that would go unreported is an obstacle.
  std::optional<std::string> obstacle(Fabric& fabric, bool last_look);
  // Those of the latest look that are no obstacle, in words; or nothing.
  const std::optional<std::string>& passed_over() const { return passed_over_; }

 private:
  bool holds_up(Fabric& fabric, const PortInfoRecord& port, Clock::time_point since,
                bool last_look) const;

  const Inventory* record_;
  bool only_compared_;
  std::optional<Clock::time_point> first_look_;
  std::map<PortId, Clock::time_point> since_;
  std::optional<std::string> passed_over_;
};

// After a takeover the ports are Active at once, but their hosts take seconds to join IPoIB again.
class RejoiningHosts {
 public:
  // Takes one look at one broadcast group. Hosts that stay out for too long are no obstacle, since
  // the comparison will name them.
  std::optional<std::string> obstacle(Fabric& fabric, const Inventory& record);

 private:
  std::optional<Clock::time_point> first_missed_;
};

}  // namespace ibconform
