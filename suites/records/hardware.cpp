// What the SA says against what the nodes themselves say, which shows an SA that is stale.
#include "harness/fabric/hardware.h"

#include "harness/base/interrupt.h"
#include "harness/runner/check.h"
#include "suites/support/filter_oracle.h"
#include "suites/support/paths.h"
#include "suites/support/port_keys.h"

namespace ibconform {
namespace {

bool awaits_a_sweep(const Hardware& hardware) {
  return std::ranges::any_of(hardware.switches, [](const SwitchInfoRecord& info) {
    return info[SwitchInfoRecord::port_state_change];
  });
}

// An SM whose trap was lost learns of a change only at its next sweep, by default within 10 s. A
// run waits for that 1, 2, 4 and 8 s, and no more.
void outwait_lost_traps(Hardware& hardware) {
  constexpr unsigned longest_wait = 8;
  unsigned& seconds = per_run().get([] { return 1U; });
  for (; seconds <= longest_wait && awaits_a_sweep(hardware); seconds *= 2) {
    for (unsigned tenth = 0; tenth < 10 * seconds; ++tenth) {
      if (interrupted()) throw Interrupted();
      world().sleep_for(std::chrono::milliseconds(100));
    }
    hardware = discover_hardware(*open_smps(run_options().m_key));
  }
}

// One discovery serves every check. A check comes twice only when the fabric changed under it.
const Hardware& hardware_for(const Layout& layout) {
  auto& [hardware, served] =
      per_run().get([] { return std::pair<std::optional<Hardware>, std::set<const Layout*>>(); });
  if (!hardware || served.contains(&layout)) {
    hardware = discover_hardware(*open_smps(run_options().m_key));
    outwait_lost_traps(*hardware);
    served.clear();
  }
  served.insert(&layout);
  return *hardware;
}

// These change only when the SM or a link does something, which may have been a moment ago.
bool changes_rarely(const Field& field) {
  return among(field, {&Port::init_type, &Port::init_type_reply, &Port::link_round_trip_latency,
                       &SwitchInfoRecord::linear_fdb_top, &SwitchInfoRecord::multicast_fdb_top});
}

bool is_steady(const Field& field) {
  return field.nature != Nature::transient || changes_rarely(field);
}

template <class R>
struct Comparison {
  std::span<const R> real;
  // Whether partitions let this port see the record.
  std::function<bool(const R&)> is_owed;
  std::function<bool(const Field&, const R& real)> is_compared = [](const Field& field, const R&) {
    return is_steady(field);
  };
  std::function<Bytes(const R&)> key = [](const R& record) {
    return R::layout.identity_of(record.bytes);
  };

  void run() const {
    std::map<Bytes, const R*> unmatched;
    for (const R& record : real) unmatched.emplace(key(record), &record);
    const auto all = unmatched;
    held();
    for (const R& listed : fabric().all<R>()) {
      const auto found = all.find(key(listed));
      if (!about(listed).expect(found != all.end(), "the SA lists what the hardware does not show",
                                "no record", "a record"))
        continue;
      unmatched.erase(found->first);
      compare(*found->second, listed);
    }
    for (const auto& [identity, record] : unmatched) {
      about(*record).expect(!is_owed(*record), "the SA does not list it", "a record", "none");
    }
  }

 private:
  void compare(const R& truth, const R& listed) const {
    if (truth == listed) return;
    for (const Field* field : R::layout.fields) {
      if (same_value(*field, truth.bytes, listed.bytes) || !is_compared(*field, truth)) continue;
      about(listed)
          .advisory(changes_rarely(*field))
          .fail(words("{} differs from the hardware's", field->name), field->text_in(truth.bytes),
                field->text_in(listed.bytes));
    }
  }
};

CHECK(Hardware, Nodes, .id = "hardware.nodes", .needs = {Need::hardware},
      .statement = "The SA's NodeRecords say what the nodes themselves say") {
  Comparison<NodeRecord>{
      .real = hardware_for(NodeRecord::layout).nodes,
      .is_owed = [](const NodeRecord&) { return sees_every_port(); },
      .key = [](const NodeRecord& node) { return NodeRecord::port_guid.value_in(node.bytes); }}
      .run();
}

bool is_compared(const Field& field, const Port& port) {
  if (&field == &Port::port_state) return true;
  // Of a port that is down only the state can be trusted, and it polls or sleeps as it likes.
  if (port[Port::port_state] == PortState::down || !is_steady(field)) return false;
  // Either side gives zero for an M_Key that it will not show.
  if (&field == &Port::mkey) return sa().trusted() && port[Port::mkey] != 0;
  // A port faster than QDR fills these in one way for the SM and in another for tools.
  const bool legacy = among(
      field, {&Port::link_speed_active, &Port::link_speed_enabled, &Port::link_speed_supported});
  return !legacy ||
         (port[Port::link_speed_ext_active] == 0 && port[Port::link_speed_ext_active2] == 0);
}

CHECK(Hardware, Ports, .id = "hardware.ports", .needs = {Need::hardware},
      .statement = "The SA's PortInfoRecords say what the ports themselves say") {
  Comparison<Port>{.real = hardware_for(Port::layout).ports,
                   .is_owed =
                       [](const Port& port) {
                         return sees_every_port() ||
                                (is_end_port(port) && fabric().find(port[Port::lid]));
                       },
                   .is_compared = is_compared}
      .run();
}

CHECK(Hardware, Links, .id = "hardware.links", .needs = {Need::hardware},
      .statement = "The SA's LinkRecords are the cables that the hardware shows") {
  const auto& links = hardware_for(LinkRecord::layout).links;
  const PortKeys* keys = sa().trusted() ? &PortKeys::current() : nullptr;
  const auto is_owed = [&](const LinkRecord& link) {
    const PortId from = near_end(link);
    const PortId to = far_end(link);
    if (!fabric().port(from.lid, from.port) || !fabric().port(to.lid, to.port)) return false;
    if (keys) return keys->shows_link(from, to);
    // Without the key, a limited member's cable cannot be told from one that the SA has lost.
    const EndPort* near = fabric().find(from.lid);
    const EndPort* far = fabric().find(to.lid);
    return near && far && near->is_switch() && far->is_switch();
  };
  Comparison<LinkRecord>{.real = links, .is_owed = is_owed}.run();
}

CHECK(Hardware, Switches, .id = "hardware.switches", .needs = {Need::hardware},
      .statement = "The SA's SwitchInfoRecords say what the switches themselves say") {
  using Switch = SwitchInfoRecord;
  const auto& switches = hardware_for(Switch::layout).switches;
  need(!switches.empty() || !fabric().all<Switch>().empty(), "a switch");
  Comparison<Switch>{
      .real = switches,
      .is_owed = [](const Switch& info) { return fabric().find(info[Switch::lid]) != nullptr; }}
      .run();
}

// An SM lists zeros for a table that it has never written. One that manages QoS writes those of
// every port with an active link.
template <class R>
bool is_worth_reading(const R& record, const Field& table) {
  const bool is_blank = table.zero_in(record.bytes);
  if (record[R::output_port] == 0) {
    // That is a switch's own port, or else how an adapter's SLtoVL table is listed.
    constexpr uint32_t maps_sls = bit(6);
    const EndPort* end = fabric().find(record[R::lid]);
    return !is_blank || (qos_is_on() && end != nullptr && !end->is_switch() &&
                         end->info[Port::port_state] == PortState::active &&
                         (end->info[Port::capability_mask] & maps_sls) != 0);
  }
  const Port* port = fabric().port(record[R::lid], record[R::output_port]);
  if (port == nullptr) return !is_blank;
  // A port that is down is not programmed, so it may have lost what it was once given.
  const PortState state = (*port)[Port::port_state];
  return is_blank ? qos_is_on() && state == PortState::active && (*port)[Port::vl_cap] > 1
                  : state != PortState::down;
}

template <class R>
void expect_qos_tables(const Field& table) {
  const QosReader reader(open_smps(run_options().m_key));
  const size_t most = run_options().exhaustive ? SIZE_MAX : 64;
  size_t compared = 0;
  for (const R& record : sampled_records(R::layout).template as<R>()) {
    if (!is_worth_reading(record, table)) continue;
    const auto truth = reader.read(record);
    if (!truth && table.zero_in(record.bytes)) continue;
    about(record).expect(
        truth == record,
        words(truth ? "{} differs from the hardware's" : "{} is listed, but the port has none",
              table.name),
        truth ? table.text_in(truth->bytes) : "zeros", shown(table, record.bytes));
    if (++compared == most) break;
  }
  if (compared == 0) need_capability2(sa_capability2::qos, "QoS");
}

CHECK(Hardware, Mappings, .id = "hardware.sl2vl", .needs = {Need::hardware},
      .statement = "An SLtoVL table that the SA lists is the one that the port holds") {
  expect_qos_tables<SlToVlRecord>(SlToVlRecord::vls);
}

CHECK(Hardware, Arbitration, .id = "hardware.vlarb", .needs = {Need::hardware},
      .statement = "A VL arbitration table that the SA lists is the one that the port holds") {
  expect_qos_tables<VlArbitrationRecord>(VlArbitrationRecord::entries);
}

}  // namespace
}  // namespace ibconform
