// What the SA hands out for groups and for paths.
#include <fmt/core.h>

#include <cmath>

#include "harness/inventory/diff/comparison.h"
#include "harness/wire/link.h"

namespace ibconform::diffing {
namespace {

using Values = std::vector<std::pair<std::string, std::string>>;

Values values_of(const PathParameters& path) {
  return {{"P_Key", to_text(path.pkey)},
          {"SL", std::to_string(path.sl)},
          {"MTU", to_text(path.mtu)},
          {"rate", to_text(path.rate)},
          {"lifetime",
           fmt::format("{:.3g} s (code {})", std::ldexp(4.096e-6, path.lifetime), path.lifetime)}};
}

Values values_of(const RecordedGroup& group) {
  Values values = values_of(group.parameters);
  values.insert(values.end(), {{"Q_Key", fmt::format("{:#010x}", group.qkey)},
                               {"TClass", std::to_string(group.tclass)},
                               {"FlowLabel", fmt::format("{:#x}", group.flow_label)},
                               {"HopLimit", std::to_string(group.hop_limit)}});
  return values;
}

const RecordedPort* recording_port(const Inventory& inventory) {
  if (!inventory.recorded_by) return nullptr;
  const auto address = inventory.address_of(inventory.recorded_by->port_guid);
  return address ? inventory.port(*address) : nullptr;
}

// OpenSM's subnet_timeout is also the lifetime of its paths and groups, and is reported once.
class SubnetTimeouts {
 public:
  explicit SubnetTimeouts(const Comparison& comparison)
      : before_(of(comparison.before.inventory)), after_(of(comparison.after.inventory)) {}

  bool explain(const PathParameters& was, const PathParameters& is) const {
    return was.lifetime == before_ && is.lifetime == after_;
  }

 private:
  static std::optional<uint8_t> of(const Inventory& inventory) {
    const RecordedPort* port = recording_port(inventory);
    return port ? port->settings.get(PortInfoRecord::subnet_timeout) : std::nullopt;
  }

  std::optional<uint8_t> before_;
  std::optional<uint8_t> after_;
};

const RecordedGroup* find_group(const Inventory& inventory, Gid mgid) {
  if (!inventory.groups) return nullptr;
  const auto found = std::ranges::lower_bound(*inventory.groups, mgid, {}, &RecordedGroup::mgid);
  return found != inventory.groups->end() && found->mgid == mgid ? &*found : nullptr;
}

std::string group_title(const RecordedGroup& group) {
  return fmt::format("{}group {} of partition {:#06x}",
                     is_ipoib_broadcast(group.mgid) ? "IPoIB broadcast " : "", to_text(group.mgid),
                     partition_of(group.parameters.pkey));
}

void report_one_sided_groups(Comparison& comparison, const Side& side, ChangeKind kind) {
  const bool missing = kind == ChangeKind::group_missing;
  for (const RecordedGroup& group : *side.inventory.groups) {
    // A port is shown only the groups of its own partitions.
    const auto& viewer = side.other.recorded_by;
    if (!group.configured || find_group(side.other, group.mgid) ||
        (viewer && !viewer->holds(group.parameters.pkey))) {
      continue;
    }
    ChangeItem item{to_text(group.mgid), "group", "absent", "absent"};
    (missing ? item.before : item.after) =
        fmt::format("{}, {}", to_text(group.parameters.mtu), to_text(group.parameters.rate));
    comparison.log.add({kind, (missing ? "Missing " : "New ") + group_title(group), {item}});
  }
}

void compare_group(Comparison& comparison, const SubnetTimeouts& timeouts, RecordedGroup was,
                   const RecordedGroup& is) {
  if (timeouts.explain(was.parameters, is.parameters))
    was.parameters.lifetime = is.parameters.lifetime;
  const Values before = values_of(was);
  const Values after = values_of(is);
  Change change{ChangeKind::group_changed, "Changed " + group_title(is)};
  for (size_t index = 0; index < before.size(); ++index) {
    if (before[index] == after[index]) continue;
    change.items.push_back(
        {to_text(is.mgid), before[index].first, before[index].second, after[index].second});
  }
  if (!change.items.empty()) comparison.log.add(std::move(change));
}

// The values that a path's rate or MTU takes when only its links limit it. Which links between
// switches those are depends on the route, and routes are not configuration.
class LinkLimits {
 public:
  using Limit = double (*)(const RecordedPort&);

  LinkLimits(const Inventory& inventory, Limit limit)
      : inventory_(inventory), limit_(limit), source_(*recording_port(inventory)) {
    for (const RecordedNode& node : inventory.nodes) {
      if (!node.is_switch()) continue;
      for (const RecordedPort& port : node.ports) {
        if (port.peer && inventory.node(port.peer->node)->is_switch()) trunks_.insert(limit(port));
      }
    }
  }

  bool explain(const RecordedPort& destination, double value) const {
    const auto [least, most] = std::minmax({limit_of_link(source_), limit_of_link(destination)});
    const bool same_switch =
        source_.peer && destination.peer && source_.peer->node == destination.peer->node;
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
  const RecordedPort& source_;
  std::set<double> trunks_;
};

double gbps_of(const RecordedPort& port) {
  return rate_of(port.width, port.speed).value_or(Rate{}).gbps();
}
double mtu_of(const RecordedPort& port) { return mtu_bytes(port.mtu); }

class PathComparer {
 public:
  PathComparer(Comparison& comparison, const PortPair& source)
      : comparison_(comparison), source_(source), timeouts_(comparison) {}

  void compare(const PortPair& port) {
    if (port.before.path == port.after.path || is_symptom(source_) || is_symptom(port)) return;
    if (port.before.path && port.after.path) return compare_parameters(port);
    const bool lost = port.before.path.has_value();
    comparison_.log.add_alike(
        lost ? ChangeKind::path_missing : ChangeKind::path_added,
        lost ? "No path from the recording port any more" : "New path from the recording port",
        comparison_.item(port, "path", lost ? "present" : "absent", lost ? "absent" : "present"));
  }

 private:
  static bool is_symptom(const PortPair& port) {
    return changed(port.before.pkeys, port.after.pkeys) ||
           changed(port.before.state, port.after.state);
  }

  // A switch's base port 0 may report no width, and then a path to it has whatever rate the SA
  // likes.
  static bool has_no_rate(const PortPair& port) {
    return port.on_switch && (port.before.width == Width{} || port.after.width == Width{});
  }

  // A partition's SL is that of its paths and of its broadcast group.
  bool group_explains_sl(const PathParameters& was, const PathParameters& is) const {
    const Gid mgid = ipoib_broadcast_gid(is.pkey);
    const RecordedGroup* before = find_group(comparison_.before.inventory, mgid);
    const RecordedGroup* after = find_group(comparison_.after.inventory, mgid);
    return before && after && before->parameters.sl == was.sl && after->parameters.sl == is.sl &&
           comparison_.log.wants(ChangeKind::group_changed);
  }

  // The earlier parameters, with the changes that have another cause already made.
  PathParameters expected(const PortPair& port) const {
    PathParameters was = *port.before.path;
    const PathParameters& is = *port.after.path;
    const bool relinked =
        comparison_.link_causes.contains(port.at) || comparison_.link_causes.contains(source_.at);
    if (relinked || has_no_rate(port) || has_no_rate(source_) ||
        (old_rates_.explain(port.before, was.rate.gbps()) &&
         rates_.explain(port.after, is.rate.gbps()))) {
      was.rate = is.rate;
    }
    if (old_mtus_.explain(port.before, mtu_bytes(was.mtu)) &&
        mtus_.explain(port.after, mtu_bytes(is.mtu))) {
      was.mtu = is.mtu;
    }
    if (timeouts_.explain(was, is)) was.lifetime = is.lifetime;
    const bool have_sls =
        comparison_.before.inventory.has_path_sls && comparison_.after.inventory.has_path_sls;
    if (!have_sls || group_explains_sl(was, is)) was.sl = is.sl;
    return was;
  }

  void compare_parameters(const PortPair& port) {
    const Values before = values_of(expected(port));
    const Values after = values_of(*port.after.path);
    for (size_t index = 0; index < before.size(); ++index) {
      if (before[index] == after[index]) continue;
      comparison_.log.add_under(comparison_.cause_at(port.at.node), ChangeKind::path_changed,
                                "Changed paths from the recording port",
                                comparison_.item(port, "path " + before[index].first,
                                                 before[index].second, after[index].second));
    }
  }

  Comparison& comparison_;
  const PortPair& source_;
  SubnetTimeouts timeouts_;
  LinkLimits old_rates_{comparison_.before.inventory, gbps_of};
  LinkLimits rates_{comparison_.after.inventory, gbps_of};
  LinkLimits old_mtus_{comparison_.before.inventory, mtu_of};
  LinkLimits mtus_{comparison_.after.inventory, mtu_of};
};

}  // namespace

void compare_groups(Comparison& comparison) {
  if (!comparison.both_have(
          ChangeClass::groups, "multicast groups",
          [](const Inventory& inventory) { return inventory.groups.has_value(); })) {
    return;
  }
  report_one_sided_groups(comparison, comparison.before, ChangeKind::group_missing);
  report_one_sided_groups(comparison, comparison.after, ChangeKind::group_added);
  const SubnetTimeouts timeouts(comparison);
  for (const RecordedGroup& was : *comparison.before.inventory.groups) {
    const RecordedGroup* is = find_group(comparison.after.inventory, was.mgid);
    if (is && (was.configured || is->configured)) compare_group(comparison, timeouts, was, *is);
  }
}

void compare_paths(Comparison& comparison) {
  if (!comparison.both_have(ChangeClass::paths, "path parameters", &Inventory::has_paths)) return;
  const RecordedPort* before = recording_port(comparison.before.inventory);
  const RecordedPort* after = recording_port(comparison.after.inventory);
  const auto source = std::ranges::find_if(comparison.ports, [&](const PortPair& port) {
    return &port.before == before && &port.after == after;
  });
  if (source == comparison.ports.end()) {
    comparison.not_compared[ChangeClass::paths] =
        "the two sides were recorded from different ports";
    return;
  }
  PathComparer comparer(comparison, *source);
  for (const PortPair& port : comparison.ports) comparer.compare(port);
}

}  // namespace ibconform::diffing
