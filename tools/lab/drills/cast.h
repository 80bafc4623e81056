// Which nodes, cables and SMs of a fabric play the roles of a drill, such as @host and @trunk.
#pragma once

#include <set>

#include "tools/lab/model/blueprint.h"

namespace ibconform::lab {

// The fabric has nothing to fill a role with.
struct Unfit {
  std::string need;
};

class Cast {
 public:
  // `with_standby` picks a host for one, if the blueprint has none.
  Cast(const Blueprint& blueprint, bool with_standby);

  // Each takes a role or a name, and throws Unfit for the one or UsageError for the other.
  std::vector<Guid> nodes(const std::string& name) const;
  PortAddress cable(const std::string& name) const;  // One of its ends.
  size_t sm(const std::string& name) const;          // Its rank.

  const Inventory& fabric() const { return fabric_; }
  const std::vector<PortAddress>& sms() const { return sms_; }
  // From as many leaves as may be. None runs an SM.
  const std::vector<PortAddress>& hosts() const { return hosts_; }
  // A host beside the master, which plays no role and listens for Reports.
  std::optional<PortAddress> witness() const { return witness_; }
  size_t trunk_count() const { return trunks_.size(); }
  size_t tier_count() const { return tiers_.size(); }
  // The trunks between the master's side of the fabric and the standby's, or else the far side.
  std::vector<PortAddress> divide() const;

  // Makes these the first to be @trunk.
  void prefer_trunks(const std::set<PortAddress>& ends);

 private:
  using Distances = std::map<Guid, unsigned>;

  std::optional<Guid> switch_at(PortAddress end) const;
  Distances distances_from(const std::vector<Guid>& switches) const;
  bool runs_sm(Guid node) const;
  void pick_hosts();
  void pick_trunks();
  void pick_tiers();
  bool has_other_trunks(PortAddress trunk) const;

  Inventory fabric_;
  std::vector<PortAddress> sms_;
  std::vector<PortAddress> hosts_;
  std::optional<PortAddress> witness_;
  std::vector<PortAddress> trunks_;
  std::vector<Guid> tiers_;  // One switch of each, from the leaves up.
};

}  // namespace ibconform::lab
