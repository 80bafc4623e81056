// The settings and capabilities of nodes, switches and ports, and QoS.
#include "harness/inventory/diff/parameters.h"

namespace ibconform::diffing {
namespace {

using Info = PortInfoRecord;

// Calls `report` with each field that both know and that differs, and its two values.
template <class R, class Report>
void each_difference(const Settings<R>& before, const Settings<R>& after, Report report) {
  if (before.values == after.values || (before.known & after.known) == 0) return;
  const auto& fields = setting_fields(R::layout);
  for (size_t index = 0; index < fields.size(); ++index) {
    const Field& field = *fields[index];
    if (before.has(index) && after.has(index) &&
        !field.equal_in(before.values.bytes, after.values.bytes)) {
      report(field, field.text_in(before.values.bytes), field.text_in(after.values.bytes));
    }
  }
}

void add_setting(Comparison& comparison, ChangeLog::Cause cause, ChangeItem item) {
  const std::string heading = item.field + " changed";
  comparison.log.add_under(cause, ChangeKind::setting_changed, heading, std::move(item));
}

void compare_node(Comparison& comparison, const RecordedNode& was, const RecordedNode& is) {
  const auto report = [&](const Field& field, std::string before, std::string after) {
    add_setting(comparison, comparison.cause_at(is.guid),
                {comparison.after.label(is.guid),
                 std::string(field.name),
                 std::move(before),
                 std::move(after),
                 {is.guid}});
  };
  if (was.type != is.type) report(NodeRecord::node_type, to_text(was.type), to_text(is.type));
  if (changed(was.port_count, is.port_count)) {
    report(NodeRecord::num_ports, std::to_string(was.port_count), std::to_string(is.port_count));
  }
  if (was.guid == is.guid && changed(was.system_guid, is.system_guid)) {
    report(NodeRecord::system_image_guid, to_text(was.system_guid), to_text(is.system_guid));
  }
  each_difference(was.settings, is.settings, report);
  each_difference(was.switch_settings, is.switch_settings, report);
}

// A switch port's settings go with what is plugged into it, and are complete only once it is up.
bool settings_are_comparable(const PortPair& port) {
  if (changed(port.before.state, port.after.state)) return false;
  return port.is_end_port() || (port.same_peer && port.before.peer && port.after.peer);
}

// What made the SM program a port anew: a change of its link, its node or the node that it faces.
ChangeLog::Cause cause_of_settings(const Comparison& comparison, const PortPair& port) {
  const auto own = comparison.cause_at(port.at);
  return own || !port.after.peer ? own : comparison.cause_at(port.after.peer->node);
}

bool mtu_of_link_changed(const Comparison& comparison, const PortPair& port) {
  if (changed(port.before.mtu, port.after.mtu)) return true;
  return port.before.peer && port.after.peer &&
         changed(comparison.before.inventory.port(*port.before.peer)->mtu,
                 comparison.after.inventory.port(*port.after.peer)->mtu);
}

// The routing engine picks a port's SL to the SM as it does a path's, and dfsssp does so at random.
// A file without paths shows an engine's hand only by ports that disagree.
bool may_draw_sm_sls(const Inventory& inventory) {
  if (inventory.has_paths) return engine_chooses_sls(inventory);
  std::set<unsigned> levels;
  for (const RecordedNode& node : inventory.nodes) {
    for (const RecordedPort& port : node.ports) {
      const auto level = port.settings.get(Info::master_sm_sl);
      if (level && port.lid != Lid{}) levels.insert(*level);
    }
  }
  return levels.size() > 1;
}

// A larger MTU; or more widths, speeds and capabilities, where they come with a change of the link.
bool can_only_help(const Field& field, const PortPair& port, bool relinked) {
  static constexpr auto masks = std::to_array<const Field*>(
      {&Info::link_width_supported, &Info::link_width_enabled, &Info::link_speed_supported,
       &Info::link_speed_enabled, &Info::link_speed_ext_supported, &Info::link_speed_ext_enabled,
       &Info::link_speed_ext_supported2, &Info::link_speed_ext_enabled2, &Info::capability_mask,
       &Info::capability_mask2});
  const auto value = [&](const RecordedPort& side) {
    return read_bits(side.settings.values.bytes, field.offset, field.width);
  };
  if (&field == &Info::mtu_cap) return mtu_bytes(port.after.mtu) > mtu_bytes(port.before.mtu);
  return relinked && std::ranges::count(masks, &field) > 0 &&
         (value(port.before) & ~value(port.after)) == 0;
}

void compare_port(Comparison& comparison, const PortPair& port, bool with_sm_sl) {
  const auto report = [&](const Field& field, std::string before, std::string after) {
    if (&field == &Info::master_sm_sl && !with_sm_sl) return;
    if (&field == &Info::neighbor_mtu && mtu_of_link_changed(comparison, port)) return;
    const auto cause = cause_of_settings(comparison, port);
    ChangeItem item =
        comparison.item(port, std::string(field.name), std::move(before), std::move(after));
    item.improvement = can_only_help(field, port, comparison.link_causes.contains(port.at));
    if (&field == &Info::vl_high_limit || &field == &Info::operational_vls) {
      comparison.log.add_under(cause, ChangeKind::qos_changed, qos_heading, std::move(item));
    } else {
      add_setting(comparison, cause, std::move(item));
    }
  };
  if (port.was.node == port.at.node && changed(port.before.guid, port.after.guid)) {
    report(NodeRecord::port_guid, to_text(port.before.guid), to_text(port.after.guid));
  }
  if (changed(port.before.mtu, port.after.mtu)) {
    report(Info::mtu_cap, to_text(port.before.mtu), to_text(port.after.mtu));
  }
  each_difference(port.before.settings, port.after.settings, report);
}

void compare_qos_tables(Comparison& comparison, const PortPair& port) {
  const auto compare = [&](const char* name, std::string QosTables::*table) {
    const std::string& was = *port.before.qos.*table;
    const std::string& is = *port.after.qos.*table;
    if (was == is) return;
    comparison.log.add_under(
        cause_of_settings(comparison, port), ChangeKind::qos_changed, qos_heading,
        comparison.item(port, name, was.empty() ? "empty" : was, is.empty() ? "empty" : is));
  };
  compare("SL to VL", &QosTables::sl_to_vl);
  compare("low-priority VL arbitration", &QosTables::arbitration_low);
  compare("high-priority VL arbitration", &QosTables::arbitration_high);
}

}  // namespace

void compare_settings(Comparison& comparison) {
  for (const RecordedNode& node : comparison.before.inventory.nodes) {
    if (const auto* later = comparison.before.counterpart(node.guid)) {
      compare_node(comparison, node, *later);
    }
  }
  const bool with_sm_sl =
      !may_draw_sm_sls(comparison.before.inventory) && !may_draw_sm_sls(comparison.after.inventory);
  if (!with_sm_sl && comparison.log.wants(ChangeKind::setting_changed)) {
    comparison.notes.push_back(
        limit_note("MasterSMSL is not compared: the routing engine varies it"));
  }
  for (const PortPair& port : comparison.ports) {
    if (settings_are_comparable(port)) compare_port(comparison, port, with_sm_sl);
  }
}

void compare_qos(Comparison& comparison) {
  bool compared = false;
  for (const PortPair& port : comparison.ports) {
    if (!port.before.qos || !port.after.qos || !settings_are_comparable(port)) continue;
    compare_qos_tables(comparison, port);
    compared = true;
  }
  if (!compared) comparison.not_compared[ChangeClass::qos] = "no port has QoS tables on both sides";
}

}  // namespace ibconform::diffing
