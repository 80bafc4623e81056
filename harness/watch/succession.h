// Follows the SMs: which is master, and what the others are doing.
#pragma once

#include <set>

#include "harness/watch/roster.h"
#include "harness/wire/records.h"

namespace ibconform::watching {

class Succession {
 public:
  // It names ports by the roster, and tells it whether the master has run on.
  explicit Succession(Roster& roster) : roster_(roster) {}

  // Both return what is news. `own_sm` is the LID of the SM that this port uses.
  std::vector<TimelineEvent> take(std::span<const SmInfoRecord> sms, Lid own_sm, Span reading);
  std::vector<TimelineEvent> take_ports_with_an_sm(std::span<const PortInfoRecord> ports,
                                                   double now);

  const std::vector<Reign>& reigns() const { return reigns_; }
  // Zero until one has been seen.
  Guid first_master() const { return first_master_; }
  Guid master() const { return master_ ? (*master_)[SmInfoRecord::guid] : Guid{}; }
  size_t standbys() const;
  // What is wrong with the SMs as last read.
  std::vector<Finding> findings() const;

 private:
  struct Manager {
    Lid lid{};
    std::optional<SmState> state;  // Nothing once it has gone.
    uint8_t priority = 0;
    double since = 0;
    bool called_stuck = false;
  };

  void follow_master(const SmInfoRecord& master, Span reading, std::vector<TimelineEvent>& news);
  void follow_other(const SmInfoRecord& sm, double now, std::vector<TimelineEvent>& news);
  bool is_listed(Lid lid) const;

  Roster& roster_;
  std::map<Guid, Manager> managers_;
  std::optional<SmInfoRecord> master_;
  Guid first_master_{};
  double master_seen_ = 0;
  bool read_ = false;
  std::vector<Reign> reigns_;
  std::map<Lid, unsigned> unlisted_;  // Ports with IsSM, and in how many readings running.
};

}  // namespace ibconform::watching
