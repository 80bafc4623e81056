// The P_Keys that each port held when it was first seen, and those that it holds now.
#pragma once

#include "harness/fabric/pkey_tables.h"
#include "harness/watch/succession.h"

namespace ibconform::watching {

class PKeyRoll {
 public:
  // It names ports by the roster, and tells it which partitions there are.
  PKeyRoll(Roster& roster, const Succession& succession)
      : roster_(roster), succession_(succession) {}

  // Both return what is news. The SA's records name ports by LID, so the roster must be up to date.
  std::vector<TimelineEvent> take(std::span<const PKeyTableRecord> blocks, double now);
  // For when the SA shows no tables.
  std::vector<TimelineEvent> take_own(Guid port, PKeyTable table, double now);

  // Those that two ports or more are in, and that a port with these keys is not.
  std::set<uint16_t> partitions_without(const PKeyTable& own) const;
  size_t present() const { return present_; }
  std::vector<Absence> absences() const;

 private:
  struct Held {
    std::optional<PKeyTable> first;
    PKeyTable latest;
    double last_seen = 0;
    Span change;  // In which it got the latest.
    bool present = false;
  };

  std::vector<TimelineEvent> take(const std::map<Guid, PKeyTable>& tables, double now);
  SmPortKeys sm_keys(Guid port) const;
  bool moved_with_the_master(Guid port) const;

  Roster& roster_;
  const Succession& succession_;
  std::map<Guid, Held> ports_;
  size_t present_ = 0;
};

}  // namespace ibconform::watching
