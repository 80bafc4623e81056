#include "suites/support/record_tables.h"

#include "harness/fabric/whole_tables.h"

namespace ibconform {
namespace {

constexpr size_t most_ports_read_whole = 1024;

const Field* port_field(const Layout& layout) {
  if (&layout == &Port::layout) return &Port::port_num;
  if (&layout == &LinkRecord::layout) return &LinkRecord::from_port;
  if (&layout == &PKeyTableRecord::layout) return &PKeyTableRecord::port_num;
  if (&layout == &VlArbitrationRecord::layout) return &VlArbitrationRecord::output_port;
  if (&layout == &SlToVlRecord::layout) return &SlToVlRecord::output_port;
  return nullptr;
}

const Table& whole_table(const Layout& layout) {
  if (&layout == &PKeyTableRecord::layout) need_key();
  return fabric().table(layout);
}

// A switch has a mapping for each pair of its ports, so only those into port 0 are read.
Request request_at(const Layout& layout, Lid lid) {
  AnyQuery query = any_record_at(layout, lid);
  const EndPort* port = fabric().find(lid);
  if (&layout == &SlToVlRecord::layout && port && port->is_switch()) {
    query.where(SlToVlRecord::output_port, Bytes{0});
  }
  return query.request(Method::get_table);
}

Table ask_at(const Layout& layout, const std::vector<Lid>& lids) {
  std::vector<Request> requests;
  for (const Lid lid : lids) requests.push_back(request_at(layout, lid));
  Table found(layout);
  for (const AnyReply& reply : sa().exchange_all(requests)) {
    if (!reply.ok()) throw TableRefused(reply);
    found.append(reply.table);
  }
  return found;
}

Table collect(const Layout& layout, const std::vector<Lid>& lids) {
  if (!is_read_whole(layout)) return ask_at(layout, lids);
  Bytes wanted(raw(permissive_lid) + 1);
  for (const Lid lid : lids) wanted[raw(lid)] = 1;
  const Table& whole = whole_table(layout);
  Table found(layout);
  for (size_t i = 0, count = whole.size(); i < count; ++i) {
    if (wanted[raw(lid_of(whole[i]))]) found.add(whole[i]);
  }
  return found;
}

}  // namespace

Lid lid_of(ByteView record) { return NodeRecord::lid.read(record); }

PortId id_of(const EndPort& port) { return {port.lid(), port.number()}; }

PortId port_of(const Layout& layout, ByteView record) {
  const Lid lid = lid_of(record);
  const EndPort* port = fabric().find(lid);
  if (port && !port->is_switch()) return {lid, port->number()};
  const Field* field = port_field(layout);
  return {lid, static_cast<uint8_t>(field ? read_bits(record, field->offset, field->width) : 0)};
}

Subject label(PortId port) {
  const EndPort* end = fabric().find(port.lid);
  if (end && end->number() == port.port) return fabric().label(*end);
  return fabric().label(port.lid).at_port(port.port);
}

About about(PortId port) {
  return {[port] { return label(port); }};
}

std::vector<const Port*> ports_of(const EndPort& end) {
  std::vector<const Port*> ports = {&end.info};
  for (unsigned number = 1; end.is_switch() && number <= end.node[NodeRecord::num_ports];
       ++number) {
    if (const Port* port = fabric().port(end.lid(), number)) ports.push_back(port);
  }
  return ports;
}

bool is_end_port(const Port& port) {
  return port[Port::port_num] == 0 ||
         (port[Port::base_lid] == port[Port::lid] && port[Port::capability_mask] != 0 &&
          port[Port::guid_cap] != 0 && port[Port::local_port_num] == port[Port::port_num]);
}

AnyQuery any_record(const Layout& layout) { return whole_query(sa(), layout); }

AnyQuery any_record_at(const Layout& layout, Lid lid) {
  return any_record(layout).like(*layout.fields.front(),
                                 NodeRecord{}.set(NodeRecord::lid, lid).bytes);
}

bool is_read_whole(const Layout& layout) {
  if (&layout == &SlToVlRecord::layout) return false;
  const bool bulky = &layout == &VlArbitrationRecord::layout ||
                     &layout == &GuidInfoRecord::layout || &layout == &PKeyTableRecord::layout ||
                     &layout == &Mft::layout;
  return !bulky || fabric().end_ports().size() <= most_ports_read_whole;
}

Table records_at(const Layout& layout, Lid base_lid) { return collect(layout, {base_lid}); }

const Table& sampled_records(const Layout& layout) {
  if (&layout == &PKeyTableRecord::layout) need_key();
  if (&layout == &SmInfoRecord::layout) return fabric().table(layout);
  using Samples = std::map<const Layout*, Table>;
  Samples& samples = per_tables().get([] { return Samples(); });
  if (const auto known = samples.find(&layout); known != samples.end()) return known->second;

  std::set<Lid> lids;
  for (const EndPort* port : sampled_ports()) lids.insert(port->lid());
  return samples.emplace(&layout, collect(layout, {lids.begin(), lids.end()})).first->second;
}

std::map<Lid, Table> by_lid(const Table& table) {
  std::map<Lid, Table> parts;
  for (size_t i = 0; i < table.size(); ++i) {
    parts.try_emplace(lid_of(table[i]), table.layout()).first->second.add(table[i]);
  }
  return parts;
}

const Table& tested_records(const Layout& layout) {
  return is_read_whole(layout) ? whole_table(layout) : sampled_records(layout);
}

const Table& need_records(const Layout& layout) {
  return need_visible(tested_records(layout),
                      fmt::format("a {} that this port can see", layout.name));
}

std::vector<const EndPort*> tested_ports(const Layout& layout) {
  if (!is_read_whole(layout)) return sampled_ports();
  std::vector<const EndPort*> all;
  for (const EndPort& port : fabric().end_ports()) all.push_back(&port);
  return all;
}

Lid lid_above_all() {
  Lid top{};
  for (const EndPort& port : fabric().end_ports()) {
    top = std::max(top, port.lid() + (port.lid_count() - 1));
  }
  for (const SwitchInfoRecord& info : fabric().all<SwitchInfoRecord>()) {
    top = std::max(top, info[SwitchInfoRecord::linear_fdb_top]);
  }
  need(top + 1 < first_multicast_lid, "a unicast LID above every one in use");
  return top + 1;
}

bool is_unclaimed(Lid lid) {
  return !fabric().find(lid) && !fabric().virtual_ports().is_own_lid(lid);
}

std::vector<Lid> hidden_lids() {
  const auto switches = fabric().all<SwitchInfoRecord>();
  const auto read = std::ranges::find_if(switches, [](const SwitchInfoRecord& info) {
    return !fabric().unread_switches().contains(info[SwitchInfoRecord::lid]);
  });
  if (read == switches.end()) return {};
  Bytes shown(raw(permissive_lid) + 1);
  for (const Port& port : fabric().all<Port>()) {
    shown[raw(port[Port::lid])] = 1;
  }

  std::vector<Lid> hidden;
  const SwitchInfoRecord& first = *read;
  const Table blocks = records_at(Lft::layout, first[SwitchInfoRecord::lid]);
  for (const auto& block : blocks.as<Lft>()) {
    for (size_t i = 0; i < Lft::lids_per_block; ++i) {
      const Lid lid = static_cast<Lid>(block[Lft::block_num] * Lft::lids_per_block + i);
      const bool routed = block.port(i) != Lft::no_route && lid != Lid{} &&
                          lid <= first[SwitchInfoRecord::linear_fdb_top];
      if (routed && !shown[raw(lid)] && is_unclaimed(lid)) hidden.push_back(lid);
    }
  }
  return hidden;
}

void warn_of_unread_switches() {
  for (const auto& [lid, why] : fabric().unread_switches()) {
    about(lid).advisory().fail("a forwarding table was not checked",
                               "a switch that the SM has routed", why);
  }
}

void need_later_forwarding_block() {
  const auto is_later = [](const auto& block) { return block[Lft::block_num] != 0; };
  need_leave(std::ranges::any_of(fabric().all<Lft>(), is_later),
             "a LID above 63: without one, it takes a query that can crash the SM", Lack::subject);
}

void need_untrusted_answers() {
  need(sa().answers_untrusted(), "an SA that answers queries without the key");
}

}  // namespace ibconform
