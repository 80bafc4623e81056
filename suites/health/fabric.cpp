// The state of the fabric as a whole: its master, its addresses and its links.
#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/runner/check.h"
#include "harness/wire/link.h"

namespace ibconform {
namespace {

using Info = PortInfoRecord;

std::vector<SmInfoRecord> sms_in(SmState state) {
  std::vector<SmInfoRecord> found;
  for (const SmInfoRecord& sm : fabric().all<SmInfoRecord>()) {
    if (sm[SmInfoRecord::state] == state) found.push_back(sm);
  }
  return found;
}

CHECK(Master, IsAlone, .id = "fabric.master.single",
      .statement = "Exactly one SM is master, and it is the one that this port uses") {
  const auto masters = sms_in(SmState::master);
  const Lid ours = sa().local().sm_lid;
  expect(!masters.empty(), {.symptom = "no master",
                            .object = fabric().label(ours),
                            .expected = "one master",
                            .actual = "none"});
  for (size_t i = 0; i < masters.size(); ++i) {
    const Lid lid = masters[i][SmInfoRecord::lid];
    expect(fabric().find(lid) == fabric().find(ours),
           {.symptom = masters.size() > 1 ? "a second master" : "another master than this port's",
            .object = fabric().label(lid),
            .expected = "the master at " + fabric().label(ours),
            .actual = count_of(masters.size(), "master")});
  }
}

// A warning: an operator may have disabled the handover, or be in the middle of one.
CHECK(Master, HasBestPriority, .id = "fabric.master.priority",
      .statement = "No standby SM has a higher priority than the master") {
  for (const SmInfoRecord& master : sms_in(SmState::master)) {
    held();
    for (const SmInfoRecord& standby : sms_in(SmState::standby)) {
      expect(standby[SmInfoRecord::priority] <= master[SmInfoRecord::priority],
             {.symptom = "a standby outranks the master",
              .object = fabric().label(standby[SmInfoRecord::lid]),
              .expected = fmt::format("priority {} at most", master[SmInfoRecord::priority]),
              .actual = fmt::format("priority {}", standby[SmInfoRecord::priority]),
              .advisory = true});
    }
  }
}

CHECK(Master, OthersSettled, .id = "fabric.master.settled",
      .statement = "Beside the master, no SM is still discovering the fabric") {
  if (!sms_in(SmState::master).empty()) held();
  for (const SmInfoRecord& sm : sms_in(SmState::discovering)) {
    report({.symptom = "an SM is still discovering",
            .object = fabric().label(sm[SmInfoRecord::lid]),
            .expected = to_text(SmState::standby),
            .actual = to_text(SmState::discovering),
            .advisory = true});
  }
}

// From the record alone, as a zero or a duplicate LID would name another port.
std::string label_of(const NodeRecord& node) {
  return fmt::format("\"{}\" ({}, LID {})", fabric().name(node),
                     to_text(node[NodeRecord::port_guid]), to_text(node[NodeRecord::lid]));
}

CHECK(Addresses, Lids, .id = "fabric.lids",
      .statement = "Each port has unicast LIDs that no other has") {
  std::map<Lid, const NodeRecord*> holders;
  for (const NodeRecord& node : fabric().all<NodeRecord>()) {
    const Lid base = node[NodeRecord::lid];
    const EndPort* port = fabric().find(node[NodeRecord::port_guid]);
    const unsigned count = port ? port->lid_count() : 1;
    const auto reject = [&](const char* symptom, const std::string& expected) {
      report({.symptom = symptom,
              .object = label_of(node),
              .expected = expected,
              .actual = count_of(count, "LID") + " from " + to_text(base)});
    };
    held();
    if (base == Lid{} || raw(base) + count > raw(first_multicast_lid)) {
      reject("not a unicast LID", "LIDs from 1 to 49151");
      continue;
    }
    for (unsigned offset = 0; offset < count; ++offset) {
      const auto [holder, first] = holders.try_emplace(base + offset, &node);
      if (first) continue;
      reject("duplicate LID", "none that " + label_of(*holder->second) + " holds");
      break;
    }
  }
}

CHECK(Addresses, Guids, .id = "fabric.guids",
      .statement = "No GUID is zero, and no two ports or two nodes have the same") {
  std::map<Guid, const NodeRecord*> ports;
  std::map<std::pair<Guid, uint8_t>, const NodeRecord*> node_ports;
  for (const NodeRecord& node : fabric().all<NodeRecord>()) {
    const auto reject = [&](const char* symptom, const std::string& actual) {
      report({.symptom = symptom,
              .object = label_of(node),
              .expected = "a GUID of its own",
              .actual = actual});
    };
    const bool is_switch = node[NodeRecord::node_type] == NodeType::switch_node;
    const Guid node_guid = node[NodeRecord::node_guid];
    const auto port = ports.try_emplace(node[NodeRecord::port_guid], &node);
    const auto place = node_ports.try_emplace(
        {node_guid, is_switch ? 0 : node[NodeRecord::local_port_num]}, &node);
    if (node[NodeRecord::port_guid] == Guid{} || node_guid == Guid{}) {
      reject("zero GUID", "node GUID " + to_text(node_guid));
    } else if (!port.second) {
      reject("duplicate port GUID", "that of " + label_of(*port.first->second));
    } else if (!place.second) {
      reject("duplicate node GUID", "that of " + label_of(*place.first->second));
    } else {
      held();
    }
  }
}

std::string label_of(const Info& port) {
  const EndPort* owner = fabric().find(port[Info::lid]);
  const std::string label = fabric().label(port[Info::lid]);
  return owner && !owner->is_switch() ? label
                                      : fmt::format("port {} of {}", port[Info::port_num], label);
}

CHECK(Ports, Active, .id = "fabric.ports.active",
      .statement = "No port with a link is stuck short of Active") {
  for (const Info& port : fabric().all<Info>()) {
    const PortState state = port[Info::port_state];
    // The state of a base port 0 means nothing.
    if (port[Info::port_num] == 0 || state == PortState::active ||
        (state == PortState::down && !fabric().link_from(port[Info::lid], port[Info::port_num]))) {
      held();
      continue;
    }
    report({.symptom = "a port with a link is not Active",
            .object = label_of(port),
            .expected = to_text(PortState::active),
            .actual = to_text(state)});
  }
}

struct CableEnd {
  const Info& info;
  const Info& end_port;  // Holds the capabilities.

  Width width() const { return info[Info::link_width_active]; }
  Speed speed() const { return active_speed(info, end_port); }
  uint8_t extended_speeds() const {
    const bool valid = end_port[Info::capability_mask] & port_capability::extended_speeds;
    return valid ? info[Info::link_speed_ext_supported] : 0;
  }
};

struct Cable {
  CableEnd a;
  CableEnd b;

  void warn(const std::string& symptom, const std::string& expected,
            const std::string& actual) const {
    report({.symptom = symptom,
            .object = label_of(a.info) + " to " + label_of(b.info),
            .expected = expected,
            .actual = actual,
            .advisory = true});
  }
};

std::optional<CableEnd> active_end(Lid lid, uint8_t number) {
  const Info* port = fabric().port(lid, number);
  const EndPort* owner = fabric().find(lid);
  if (!port || !owner || (*port)[Info::port_state] != PortState::active) return std::nullopt;
  return CableEnd{*port, owner->info};
}

// Each once, of those with two visible and active ends.
std::vector<Cable> cables() {
  std::vector<Cable> found;
  for (const LinkRecord& link : fabric().all<LinkRecord>()) {
    const std::pair from{link[LinkRecord::from_lid], link[LinkRecord::from_port]};
    const std::pair to{link[LinkRecord::to_lid], link[LinkRecord::to_port]};
    if (to < from) continue;
    const auto a = active_end(from.first, from.second);
    const auto b = active_end(to.first, to.second);
    if (a && b) found.push_back({*a, *b});
  }
  if (found.empty()) skip("needs a cable whose ends this port may see: run from a full member");
  held();
  return found;
}

// Warnings: the cable may be the limit, or a port may be split.
CHECK(Cables, FullWidth, .id = "fabric.links.width",
      .statement = "Each link is as wide as both its ends support") {
  for (const Cable& cable : cables()) {
    const auto best =
        widest(cable.a.info[Info::link_width_supported] & cable.b.info[Info::link_width_supported]);
    const Width width = std::ranges::min(cable.a.width(), cable.b.width(), {}, lanes);
    if (best && lanes(width) < lanes(*best)) {
      cable.warn("narrower than both ends support", to_text(*best), to_text(width));
    }
  }
}

CHECK(Cables, FullSpeed, .id = "fabric.links.speed",
      .statement = "Each link is as fast as both its ends support") {
  for (const Cable& cable : cables()) {
    const auto& [a, b] = cable;
    const Speed best =
        supports_xdr(a.info, a.end_port) && supports_xdr(b.info, b.end_port)
            ? Speed::xdr
            : fastest(a.info[Info::link_speed_supported] & b.info[Info::link_speed_supported],
                      a.extended_speeds() & b.extended_speeds());
    const Speed speed = std::min(a.speed(), b.speed());
    if (speed < best) {
      cable.warn("slower than both ends support", to_text(best), to_text(speed));
    }
  }
}

}  // namespace
}  // namespace ibconform
