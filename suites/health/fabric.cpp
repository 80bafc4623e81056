// The state of the fabric as a whole: its master, its addresses and its links.
#include "harness/base/text.h"
#include "harness/fabric/sm_survey.h"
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

const std::vector<SurveyedSm>& surveyed_sms() {
  return per_tables().get([] { return survey_sms(fabric(), AskSms::doubtful); });
}

CHECK(Master, IsAlone, .id = "fabric.master.single", .scope = Scope::fabric,
      .statement = "Exactly one SM is master, and it is the one that this port uses") {
  const auto masters = sms_in(SmState::master);
  const Lid ours = sa().local().sm_lid;
  about(ours).expect(!masters.empty(), "no master", "one master", "none");
  for (const SmInfoRecord& master : masters) {
    const Lid lid = master[SmInfoRecord::lid];
    about(lid).expect(fabric().find(lid) == fabric().find(ours),
                      masters.size() > 1 ? "a second master" : "another master than this port's",
                      "the master at " + fabric().label(ours), count_of(masters.size(), "master"));
  }
  for (const SurveyedSm& sm : surveyed_sms()) {
    if (!sm.is_rival()) continue;
    report({.symptom = sm.state ? "a second master" : "an SM that the master does not list",
            .request = sm.state ? "Get(SMInfo), by SMP" : "",
            .object = fabric().label(sm.lid),
            .expected = "a standby of the master at " + fabric().label(ours).text(),
            .actual = sm.state ? "a master that the SA does not list, as when their sm_keys "
                                 "differ; either may be the newcomer"
                               : "a port with IsSM that cannot be asked; its sm_key may differ",
            .remedy = rival_sm_remedy});
  }
}

// A warning: an operator may have disabled the handover, or be in the middle of one.
CHECK(Master, HasBestPriority, .id = "fabric.master.priority", .basis = Basis::advice,
      .scope = Scope::fabric, .statement = "No standby SM has a higher priority than the master") {
  for (const SmInfoRecord& master : sms_in(SmState::master)) {
    held();
    for (const SmInfoRecord& standby : sms_in(SmState::standby)) {
      const uint8_t most = master[SmInfoRecord::priority];
      const uint8_t priority = standby[SmInfoRecord::priority];
      about(standby[SmInfoRecord::lid])
          .advisory()
          .expect(priority <= most, "a standby outranks the master",
                  words("priority {} at most", most), words("priority {}", priority));
    }
  }
}

CHECK(Master, OthersSettled, .id = "fabric.master.settled", .scope = Scope::fabric,
      .statement = "Beside the master, no SM is still discovering the fabric") {
  if (!sms_in(SmState::master).empty()) held();
  for (const SurveyedSm& sm : surveyed_sms()) {
    if (sm.state != SmState::discovering) continue;
    about(sm.lid).advisory().fail("an SM is still discovering", SmState::standby,
                                  SmState::discovering);
  }
}

// From the record alone, as a zero or a duplicate LID would name another port.
Subject label_of(const NodeRecord& node) {
  return NamedPort{fabric().name(node), node[NodeRecord::port_guid], {}, node[NodeRecord::lid]};
}

// The node that had `key` first, or null if that is this one.
template <class Key>
const NodeRecord* rival(std::map<Key, const NodeRecord*>& holders, Key key,
                        const NodeRecord& node) {
  const auto [holder, first] = holders.try_emplace(key, &node);
  return first ? nullptr : holder->second;
}

CHECK(Addresses, Lids, .id = "fabric.lids", .scope = Scope::fabric,
      .statement = "Each port has unicast LIDs that no other has") {
  std::map<Lid, const NodeRecord*> holders;
  for (const NodeRecord& node : fabric().all<NodeRecord>()) {
    const Lid base = node[NodeRecord::lid];
    const EndPort* port = fabric().find(node[NodeRecord::port_guid]);
    const unsigned count = port ? port->lid_count() : 1;
    const auto range = [&] { return count_of(count, "LID") + " from " + to_text(base); };
    const About it([&] { return label_of(node); });
    const bool unicast = base != Lid{} && raw(base) + count <= raw(first_multicast_lid);
    if (!it.expect(unicast, "not a unicast LID", "LIDs from 1 to 49151", range)) continue;
    const NodeRecord* other = nullptr;
    for (unsigned i = 0; i < count && !other; ++i) other = rival(holders, base + i, node);
    if (other) it.fail("duplicate LID", words("none that {} holds", label_of(*other)), range);
  }
}

CHECK(Addresses, Guids, .id = "fabric.guids", .scope = Scope::fabric,
      .statement = "No GUID is zero, and no two ports or two nodes have the same") {
  std::map<Guid, const NodeRecord*> ports;
  std::map<std::pair<Guid, uint8_t>, const NodeRecord*> node_ports;
  for (const NodeRecord& node : fabric().all<NodeRecord>()) {
    const Guid guid = node[NodeRecord::node_guid];
    const NodeRecord* same_port = rival(ports, node[NodeRecord::port_guid], node);
    const NodeRecord* same_node = rival(node_ports, {guid, EndPort{node}.number()}, node);
    const About it([&] { return label_of(node); });
    const bool nonzero = guid != Guid{} && node[NodeRecord::port_guid] != Guid{};
    if (!it.expect(nonzero, "zero GUID", "a GUID of its own", words("node GUID {}", guid)))
      continue;
    if (const NodeRecord* other = same_port ? same_port : same_node) {
      it.fail(same_port ? "duplicate port GUID" : "duplicate node GUID", "a GUID of its own",
              "that of " + label_of(*other));
    }
  }
}

Subject label_of(const Info& port) {
  const EndPort* owner = fabric().find(port[Info::lid]);
  const Subject label = fabric().label(port[Info::lid]);
  return owner && !owner->is_switch() ? label : label.at_port(port[Info::port_num]);
}

CHECK(Ports, Active, .id = "fabric.ports.active", .scope = Scope::fabric,
      .statement = "No port with a link is stuck short of Active") {
  for (const Info& port : fabric().all<Info>()) {
    const PortState state = port[Info::port_state];
    const bool unplugged =
        state == PortState::down && !fabric().link_from(port[Info::lid], port[Info::port_num]);
    // The state of a base port 0 means nothing.
    About([&] { return label_of(port); })
        .expect(state == PortState::active || unplugged || port[Info::port_num] == 0,
                "a port with a link is not Active", PortState::active, state);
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

  Subject label() const { return label_of(a.info) + " to " + label_of(b.info); }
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
  need_visible(found, "a cable whose ends this port may see: run from a full member");
  held();
  return found;
}

// Warnings: the cable may be the limit, or a port may be split.
CHECK(Cables, FullWidth, .id = "fabric.links.width", .basis = Basis::advice, .scope = Scope::fabric,
      .statement = "Each link is as wide as both its ends support") {
  for (const Cable& cable : cables()) {
    const auto best =
        widest(cable.a.info[Info::link_width_supported] & cable.b.info[Info::link_width_supported]);
    const Width width = std::ranges::min(cable.a.width(), cable.b.width(), {}, lanes);
    if (best && lanes(width) < lanes(*best)) {
      about(cable.label()).advisory().fail("narrower than both ends support", *best, width);
    }
  }
}

CHECK(Cables, FullSpeed, .id = "fabric.links.speed", .basis = Basis::advice, .scope = Scope::fabric,
      .statement = "Each link is as fast as both its ends support") {
  for (const Cable& cable : cables()) {
    const auto& [a, b] = cable;
    const Speed best =
        supports_xdr(a.info, a.end_port) && supports_xdr(b.info, b.end_port)
            ? Speed::xdr
            : fastest(a.info[Info::link_speed_supported] & b.info[Info::link_speed_supported],
                      a.extended_speeds() & b.extended_speeds());
    const Speed speed = std::min(a.speed(), b.speed());
    if (speed < best)
      about(cable.label()).advisory().fail("slower than both ends support", best, speed);
  }
}

}  // namespace
}  // namespace ibconform
