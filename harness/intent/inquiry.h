// An intent beside one record of the fabric: what its names stand for, and what cannot be told.
#pragma once

#include "harness/intent/intent.h"
#include "harness/intent/lanes.h"
#include "harness/inventory/reach/reach.h"
#include "harness/results/results.h"
#include "harness/routing/graph.h"

namespace ibconform::intent {

// Some rules hold if there is neither a finding nor a doubt.
struct Outcome {
  std::vector<Finding> findings;
  std::map<std::string, std::set<size_t>> doubts;  // The lines of the rules, by the reason.
  std::vector<std::string> notes;
  std::set<std::string> absent;  // The terms that have been reported for hosts that are not there.
};

struct HostPort {
  const RecordedHost* host;
  const HostAdapter* adapter;
  const RecordedPort* port;

  // A scan gives no state.
  bool is_active() const { return port->state == PortState::active || port->state == PortState{}; }
};

// Those with a link, by host.
std::vector<HostPort> ports_of(const HostSet& hosts);
HostSet hosts_with(std::span<const HostPort> ports);
size_t active_adapters_of(const RecordedHost& host);
// To list under a finding.
std::vector<Subject> labels_of(std::span<const HostPort> ports);

BlindSpots blind_spots_of(const Inventory& fabric);

// What it means that some hosts of a range are not there. That none is, is always a breach.
enum class Absence { breach, doubt };

class Inquiry {
 public:
  // The first two must outlive it.
  Inquiry(const Intent& meant, const Inventory& seen, const NameMap& node_names,
          PartitionNames partition_names);

  const Intent& intent;
  const Inventory& fabric;
  const HostIndex index;
  const PartitionNames names;
  const BlindSpots blind;
  // The forwarding tables, which only the live fabric has.
  std::function<const routing::Graph&()> routes;

  // The terms, with those of each group in place of its name.
  std::vector<const Term*> without_groups(const Terms& terms);
  const FoundHosts& find(const Term& term);
  // Throws a UsageError once the rules have named too many hosts in all.
  HostSet select(const Terms& terms, Absence absence, Outcome& outcome);
  void report_absent(const Term& term, Absence absence, Outcome& outcome);

  const Reach& reach() { return reach_ ? *reach_ : reach_.emplace(index); }
  const RecordedLanes& lanes() { return lanes_ ? *lanes_ : lanes_.emplace(fabric); }
  std::string brief(const HostSet& hosts) const { return hosts_in_brief(index, hosts); }
  // The same, with the devices if they are not all that the hosts have: "gpu4 (mlx5_2)".
  std::string brief(std::span<const HostPort> ports) const;
  std::string label(uint16_t partition) const { return partition_label(partition, names); }

 private:
  void spend(size_t count, const Term& term);
  std::string nearest(const std::string& name);

  std::unordered_map<std::string, FoundHosts> found_;
  std::optional<Reach> reach_;
  std::optional<RecordedLanes> lanes_;
  size_t spent_ = 0;
  size_t suggestions_ = 0;
};

}  // namespace ibconform::intent
