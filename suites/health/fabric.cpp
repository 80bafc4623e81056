// The state of the fabric as a whole: its master and its addresses.
#include "harness/base/text.h"
#include "harness/fabric/sm_survey.h"
#include "harness/inventory/lookup/node_names.h"
#include "harness/inventory/planes.h"
#include "harness/wire/link.h"
#include "suites/support/recorded.h"

namespace ibconform {
namespace {

std::vector<RecordedSm> sms_in(SmState state) {
  std::vector<RecordedSm> found = recorded_sms();
  std::erase_if(found, [state](const RecordedSm& sm) { return sm.state != state; });
  return found;
}

const std::vector<SurveyedSm>& surveyed_sms() {
  return per_tables().get([] { return survey_sms(fabric(), AskSms::doubtful); });
}

// A record has these among its masters.
void blame_unlisted_rivals(const Subject& ours) {
  for (const SurveyedSm& sm : surveyed_sms()) {
    if (!sm.is_rival()) continue;
    report({.symptom = sm.state ? "a second master" : "an SM that the master does not list",
            .request = sm.state ? "Get(SMInfo), by SMP" : "",
            .object = fabric().label(sm.lid),
            .expected = "a standby of the master at " + ours.text(),
            .actual = sm.state ? "a master that the SA does not list, as when their sm_keys "
                                 "differ; either may be the newcomer"
                               : "a port with IsSM that cannot be asked; its sm_key may differ",
            .remedy = rival_sm_remedy});
  }
}

CHECK(Master, IsAlone, .id = "fabric.master.single", .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "Exactly one SM is master, and it is the one that this port uses") {
  const auto masters = sms_in(SmState::master);
  const Subject ours =
      is_live() ? fabric().label(sa().local().sm_lid) : label_of_port(sm_port_in_use());
  about(ours).expect(!masters.empty(), "no master", "one master", "none");
  for (const RecordedSm& master : masters) {
    about(label_of_port(master.port_guid))
        .expect(end_port_with(master.port_guid) == end_port_with(sm_port_in_use()),
                masters.size() > 1 ? "a second master" : "another master than this port's",
                "the master at " + ours, count_of(masters.size(), "master"));
  }
  if (is_live()) blame_unlisted_rivals(ours);
}

// A warning: an operator may have disabled the handover, or be in the middle of one.
CHECK(Master, HasBestPriority, .id = "fabric.master.priority", .basis = Basis::advice,
      .scope = Scope::fabric, .needs = {Need::record},
      .statement = "No standby SM has a higher priority than the master") {
  for (const RecordedSm& master : sms_in(SmState::master)) {
    held();
    for (const RecordedSm& standby : sms_in(SmState::standby)) {
      about(label_of_port(standby.port_guid))
          .advisory()
          .expect(standby.priority <= master.priority, "a standby outranks the master",
                  words("priority {} at most", master.priority),
                  words("priority {}", standby.priority));
    }
  }
}

// The master's list shows each as it was at the last sweep, so a live one speaks for itself.
std::vector<Subject> discovering_sms() {
  std::vector<Subject> found;
  if (!is_live()) {
    for (const RecordedSm& sm : sms_in(SmState::discovering))
      found.push_back(label_of_port(sm.port_guid));
    return found;
  }
  for (const SurveyedSm& sm : surveyed_sms()) {
    if (sm.state == SmState::discovering) found.push_back(fabric().label(sm.lid));
  }
  return found;
}

CHECK(Master, OthersSettled, .id = "fabric.master.settled", .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "Beside the master, no SM is still discovering the fabric") {
  if (!sms_in(SmState::master).empty()) held();
  for (const Subject& sm : discovering_sms()) {
    about(sm).advisory().fail("an SM is still discovering", SmState::standby, SmState::discovering);
  }
}

// The addresses that an end port says are its own.
struct AddressClaim {
  NamedPort port;
  uint8_t number;
  unsigned lid_count;

  Subject label() const { return port; }
};

bool is_another_plane(const NodeRecord& node, const EndPort& port) {
  const uint8_t number = EndPort{node}.number();
  if (number == port.number() || node[NodeRecord::lid] != port.lid() ||
      node[NodeRecord::node_guid] != port.node[NodeRecord::node_guid])
    return false;
  const PortInfoRecord* info = fabric().port(port.lid(), number);
  return info != nullptr && may_be_a_plane(*info, *info);
}

// Live, they come from the NodeRecords alone: topology() leaves out a zero or a duplicate LID.
const std::vector<AddressClaim>& address_claims() {
  return per_tables().get([] {
    std::vector<AddressClaim> claims;
    for (const NodeRecord& node :
         is_live() ? fabric().all<NodeRecord>() : std::span<const NodeRecord>()) {
      const Guid guid = node[NodeRecord::port_guid];
      const EndPort* port = fabric().find(guid);
      if (port && is_another_plane(node, *port)) continue;
      claims.push_back(
          {{fabric().name(node), guid, {}, node[NodeRecord::lid], node[NodeRecord::node_guid]},
           EndPort{node}.number(),
           port ? port->lid_count() : 1});
    }
    for (const RecordedNode& node : is_live() ? std::span<const RecordedNode>() : record().nodes) {
      for (const RecordedPort& port : node.ports) {
        // A scan may just lack a port's GUID, but the SA gives one with each LID.
        const bool is_known =
            port.guid != Guid{} || (record().knows.sa_records && port.lid != Lid{});
        if (node.is_end_port(port.number) && is_known && !is_a_later_plane(node, port))
          claims.push_back({{shown_name(node, node_names()), port.guid, {}, port.lid, node.guid},
                            port.number,
                            1U << port.lmc});
      }
    }
    return claims;
  });
}

// The claim that had `key` first, or null if that is this one.
template <class Key>
const AddressClaim* rival(std::map<Key, const AddressClaim*>& holders, Key key,
                          const AddressClaim& claim) {
  const auto [holder, first] = holders.try_emplace(key, &claim);
  return first ? nullptr : holder->second;
}

CHECK(Addresses, Lids, .id = "fabric.lids", .scope = Scope::fabric, .needs = {Need::record},
      .statement = "Each port has unicast LIDs that no other has") {
  const auto has_lid = [](const AddressClaim& claim) { return claim.port.lid != Lid{}; };
  need_recorded(is_live() || std::ranges::any_of(address_claims(), has_lid), "the LIDs");
  std::map<Lid, const AddressClaim*> holders;
  for (const AddressClaim& claim : address_claims()) {
    const Lid base = *claim.port.lid;
    const unsigned count = claim.lid_count;
    const auto range = [&] { return count_of(count, "LID") + " from " + to_text(base); };
    const About it([&] { return claim.label(); });
    const bool unicast = base != Lid{} && raw(base) + count <= raw(first_multicast_lid);
    if (!it.expect(unicast, "not a unicast LID", "LIDs from 1 to 49151", range)) continue;
    const AddressClaim* other = nullptr;
    for (unsigned i = 0; i < count && !other; ++i) other = rival(holders, base + i, claim);
    if (other) it.fail("duplicate LID", words("none that {} holds", other->label()), range);
  }
}

CHECK(Addresses, Guids, .id = "fabric.guids", .scope = Scope::fabric, .needs = {Need::record},
      .statement = "No GUID is zero, and no two ports or two nodes have the same") {
  std::map<Guid, const AddressClaim*> ports;
  std::map<std::pair<Guid, uint8_t>, const AddressClaim*> node_ports;
  for (const AddressClaim& claim : address_claims()) {
    const Guid node = claim.port.node;
    const AddressClaim* same_port = rival(ports, claim.port.guid, claim);
    const AddressClaim* same_node = rival(node_ports, {node, claim.number}, claim);
    const About it([&] { return claim.label(); });
    if (!it.expect(node != Guid{} && claim.port.guid != Guid{}, "zero GUID", "a GUID of its own",
                   words("node GUID {}", node)))
      continue;
    if (const AddressClaim* other = same_port ? same_port : same_node) {
      it.fail(same_port ? "duplicate port GUID" : "duplicate node GUID", "a GUID of its own",
              "that of " + other->label());
    }
  }
}

}  // namespace
}  // namespace ibconform
