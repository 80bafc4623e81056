// The paths from the recording port, and those between members of each partition.
#include <fmt/core.h>

#include <unordered_map>

#include "harness/inventory/diff/parameters.h"
#include "harness/wire/link.h"

namespace ibconform::diffing {
namespace {

// The values that a path's rate or MTU takes when only its links limit it. Which links between
// switches those are depends on the route, and routes are not configuration.
class LinkLimits {
 public:
  using Limit = double (*)(const RecordedPort&);

  LinkLimits(const Inventory& inventory, Limit limit) : inventory_(inventory), limit_(limit) {
    for (const RecordedNode& node : inventory.nodes) {
      if (!node.is_switch()) continue;
      for (const RecordedPort& port : node.ports) {
        if (port.peer && inventory.node(port.peer->node)->is_switch()) trunks_.insert(limit(port));
      }
    }
  }

  bool explain(const RecordedPort& source, const RecordedPort& destination, double value) const {
    const auto [least, most] = std::minmax({limit_of_link(source), limit_of_link(destination)});
    const bool same_switch =
        source.peer && destination.peer && source.peer->node == destination.peer->node;
    const bool is_a_link =
        value == least || value == most || (!same_switch && trunks_.contains(value));
    // An SA may order rates by payload, which is a fifth less up to QDR: see order_is_disputed().
    return is_a_link && value * 0.8 <= least;
  }

 private:
  double limit_of_link(const RecordedPort& end) const {
    return std::min(limit_(end), limit_(end.peer ? *inventory_.port(*end.peer) : end));
  }

  const Inventory& inventory_;
  Limit limit_;
  std::set<double> trunks_;
};

double gbps_of(const RecordedPort& port) {
  return rate_of(port.width, port.speed).value_or(Rate{}).gbps();
}
double mtu_of(const RecordedPort& port) { return mtu_bytes(port.mtu); }

// One path on both sides. Either may be absent.
struct PathPair {
  const PortPair& source;
  const PortPair& destination;
  const std::optional<PathParameters>& before;
  const std::optional<PathParameters>& after;
};

bool is_better(const std::string& field, const PathParameters& was, const PathParameters& is) {
  if (field == "MTU") return mtu_bytes(is.mtu) > mtu_bytes(was.mtu);
  return field == "rate" && is.rate > was.rate && !order_is_disputed(was.rate, is.rate);
}

class PathComparer {
 public:
  explicit PathComparer(Comparison& comparison) : comparison_(comparison), timeouts_(comparison) {}

  void compare_from(const PortPair& source, const PortPair& port) {
    for (Difference& each : differences({source, port, port.before.path, port.after.path})) {
      reported_.insert(
          each.gist(partition_of((port.before.path ? port.before : port.after).path->pkey)));
      report(std::move(each), "from the recording port");
    }
  }

  // Leaves out what the paths from the recording port have shown already.
  void compare_within(uint16_t partition, const PathPair& path) {
    for (Difference& each : differences(path)) {
      if (reported_.contains(each.gist(partition))) continue;
      each.item.field += " from " + comparison_.after.label(path.source.at).text();
      each.item.partition = PKey{partition};
      report(std::move(each), fmt::format("within partition {:#06x}", partition));
    }
  }

 private:
  struct Difference {
    ChangeKind kind;
    ChangeItem item;

    // A cause is the same for each path, but the value that it leaves can depend on the links.
    std::string gist(uint16_t partition) const {
      return fmt::format("{} {} {} {}", partition, to_text(kind), item.field, item.improvement);
    }
  };

  void report(Difference difference, const std::string& which) {
    auto& [kind, item] = difference;
    if (kind == ChangeKind::path_changed) {
      const auto cause = comparison_.cause_at(item.at.node);
      comparison_.log.add_under(cause, kind, "Changed paths " + which, std::move(item));
    } else {
      comparison_.log.add_alike(
          kind,
          kind == ChangeKind::path_missing ? "No path " + which + " any more" : "New path " + which,
          std::move(item));
    }
  }

  std::vector<Difference> differences(const PathPair& path) const {
    const PortPair& port = path.destination;
    if (path.before == path.after || is_symptom(path.source) || is_symptom(port)) return {};
    if (!path.after)
      return {{ChangeKind::path_missing, comparison_.item(port, "path", "present", "absent")}};
    if (!path.before)
      return {{ChangeKind::path_added, comparison_.item(port, "path", "absent", "present")}};
    const Values before = values_of(expected(path));
    const Values after = values_of(*path.after);
    std::vector<Difference> all;
    for (size_t index = 0; index < before.size(); ++index) {
      if (before[index] == after[index]) continue;
      const auto& [field, was] = before[index];
      all.push_back({ChangeKind::path_changed,
                     comparison_.item(port, "path " + field, was, after[index].second)});
      all.back().item.improvement = is_better(field, *path.before, *path.after);
    }
    return all;
  }

  static bool is_symptom(const PortPair& port) {
    return changed(port.before.pkeys, port.after.pkeys) ||
           changed(port.before.state, port.after.state);
  }

  // A switch's base port 0 may report no width, and then a path to it has whatever rate the SA
  // likes.
  static bool has_no_rate(const PortPair& port) {
    return port.on_switch && (port.before.width == Width{} || port.after.width == Width{});
  }

  // Likewise.
  static bool has_no_mtu(const PortPair& port) {
    return port.on_switch && (port.before.mtu == Mtu{} || port.after.mtu == Mtu{});
  }

  // A partition's SL is that of its paths and of its broadcast group.
  bool group_explains_sl(const PathParameters& was, const PathParameters& is) const {
    const RecordedGroup* before =
        comparison_.before.inventory.broadcast_group(partition_of(is.pkey));
    const RecordedGroup* after = comparison_.after.inventory.broadcast_group(partition_of(is.pkey));
    return before && after && before->parameters.sl == was.sl && after->parameters.sl == is.sl &&
           comparison_.log.wants(ChangeKind::group_changed);
  }

  // The earlier parameters, with the changes that have another cause already made.
  PathParameters expected(const PathPair& path) const {
    const PortPair& source = path.source;
    const PortPair& port = path.destination;
    PathParameters was = *path.before;
    const PathParameters& is = *path.after;
    const bool relinked =
        comparison_.link_causes.contains(port.at) || comparison_.link_causes.contains(source.at);
    if (relinked || has_no_rate(port) || has_no_rate(source) ||
        (old_rates_.explain(source.before, port.before, was.rate.gbps()) &&
         rates_.explain(source.after, port.after, is.rate.gbps()))) {
      was.rate = is.rate;
    }
    if (has_no_mtu(port) || has_no_mtu(source) ||
        (old_mtus_.explain(source.before, port.before, mtu_bytes(was.mtu)) &&
         mtus_.explain(source.after, port.after, mtu_bytes(is.mtu)))) {
      was.mtu = is.mtu;
    }
    if (timeouts_.explain(was, is)) was.lifetime = is.lifetime;
    const bool have_sls = !engine_chooses_sls(comparison_.before.inventory) &&
                          !engine_chooses_sls(comparison_.after.inventory);
    if (!have_sls || group_explains_sl(was, is)) was.sl = is.sl;
    return was;
  }

  Comparison& comparison_;
  SubnetTimeouts timeouts_;
  LinkLimits old_rates_{comparison_.before.inventory, gbps_of};
  LinkLimits rates_{comparison_.after.inventory, gbps_of};
  LinkLimits old_mtus_{comparison_.before.inventory, mtu_of};
  LinkLimits mtus_{comparison_.after.inventory, mtu_of};
  std::set<std::string> reported_;
};

using EndPorts = std::unordered_map<Guid, const PortPair*>;  // By the earlier port GUID.

// Returns whether the two sides have a pair of members in common.
bool compare_common_pairs(PathComparer& comparer, const EndPorts& ports,
                          const RecordedPartition& was, const RecordedPartition& is) {
  bool compared = false;
  for (const MemberPath& before : was.paths) {
    for (const MemberPath& after : is.paths) {
      if (before.from != after.from || before.to != after.to || !ports.contains(before.from) ||
          !ports.contains(before.to))
        continue;
      comparer.compare_within(was.number, {*ports.at(before.from), *ports.at(before.to),
                                           before.parameters, after.parameters});
      compared = true;
    }
  }
  return compared;
}

void compare_member_paths(Comparison& comparison, PathComparer& comparer) {
  const Inventory& before = comparison.before.inventory;
  const Inventory& after = comparison.after.inventory;
  if (!comparison.log.wants(ChangeKind::path_changed)) return;
  if (!before.partitions || !after.partitions) {
    const auto [lacking, other] =
        before.partitions ? std::pair(&after, &before) : std::pair(&before, &after);
    for (const RecordedPartition& each :
         other->partitions.value_or(std::vector<RecordedPartition>{})) {
      if (each.paths.empty()) continue;
      comparison.unseen.by_what["paths between members, as " + why_no_partitions(*lacking)].insert(
          each.number);
    }
    return;
  }
  EndPorts ports;
  for (const PortPair& port : comparison.ports) {
    if (!port.on_switch) ports[port.before.guid] = &port;
  }
  for (const RecordedPartition& was : *before.partitions) {
    const RecordedPartition* is = after.partition(was.number);
    const bool compared = is && compare_common_pairs(comparer, ports, was, *is);
    std::string why = was.paths_unseen.empty() && is ? is->paths_unseen : was.paths_unseen;
    if (why.empty() && !compared && !was.paths.empty())
      why = "no pair of members was asked about on both sides";
    if (!why.empty()) comparison.unseen.by_what["paths, as " + why].insert(was.number);
  }
}

}  // namespace

void compare_paths(Comparison& comparison) {
  if (!comparison.both_have(ChangeClass::paths, "path parameters", &Inventory::has_paths)) return;
  const RecordedPort* before = recording_port(comparison.before.inventory);
  const RecordedPort* after = recording_port(comparison.after.inventory);
  const auto source = std::ranges::find_if(comparison.ports, [&](const PortPair& port) {
    return &port.before == before && &port.after == after;
  });
  PathComparer comparer(comparison);
  if (source == comparison.ports.end()) {
    comparison.not_compared[ChangeClass::paths] =
        "the two sides were recorded from different ports";
  } else {
    for (const PortPair& port : comparison.ports) comparer.compare_from(*source, port);
  }
  compare_member_paths(comparison, comparer);
}

}  // namespace ibconform::diffing
