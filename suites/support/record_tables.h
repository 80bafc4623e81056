// The tables whose records begin with the LID of a port or a switch, as the checks need them.
#pragma once

#include <map>

#include "suites/support/findings.h"

namespace ibconform {

using Port = PortInfoRecord;
using Lft = LinearForwardingRecord;
using Mft = MulticastForwardingRecord;

Lid lid_of(ByteView record);
PortId id_of(const EndPort& port);
inline PortId near_end(const LinkRecord& link) {
  return {link[LinkRecord::from_lid], link[LinkRecord::from_port]};
}
inline PortId far_end(const LinkRecord& link) {
  return {link[LinkRecord::to_lid], link[LinkRecord::to_port]};
}
inline const LinkRecord* link_of(const EndPort& port) {
  return fabric().link_from(port.lid(), port.number());
}
// Only on a switch does a record's port number say anything.
PortId port_of(const Layout& layout, ByteView record);
Subject label(PortId port);
About about(PortId port);
// The port itself or, for port 0 of a switch, each of the switch's ports that we are shown.
std::vector<const PortInfoRecord*> ports_of(const EndPort& end);
// Judged by the record alone, for when its node is not shown.
bool is_end_port(const PortInfoRecord& port);

// A field's value for a finding, which becomes text only if there is one.
inline auto shown(const Field& field, ByteView record) {
  return [&field, record] { return field.text_in(record); };
}

// The query for a whole table, and for the part of it at one LID.
AnyQuery any_record(const Layout& layout);
AnyQuery any_record_at(const Layout& layout, Lid lid);
inline Query<SmInfoRecord> master_query() {
  return Query<SmInfoRecord>().where(SmInfoRecord::lid, sa().local().sm_lid);
}

// False for the bulky tables of a large fabric, which are read a port at a time.
bool is_read_whole(const Layout& layout);
Table records_at(const Layout& layout, Lid base_lid);
// Like the fabric's tables, these stay valid until it is refreshed.
const Table& sampled_records(const Layout& layout);
// The whole table where is_read_whole(), and the sample elsewhere.
const Table& tested_records(const Layout& layout);
// The same, and skips the case if it is empty.
const Table& need_records(const Layout& layout);
// The end ports whose records tested_records() should hold.
std::vector<const EndPort*> tested_ports(const Layout& layout);
std::map<Lid, Table> by_lid(const Table& table);

// A unicast LID above every one in use.
Lid lid_above_all();
// Neither a port that we are shown nor a virtual port holds it.
bool is_unclaimed(Lid lid);
// The LIDs that some switch forwards, though we are shown no record at all for them.
std::vector<Lid> hidden_lids();
void warn_of_unread_switches();
// Block 0 of a forwarding table may be asked for only by the LID of a switch. Other queries name a
// later block, and prove nothing where there is none.
void need_later_forwarding_block();
// Ends the case on a hardened SA, which ignores most requests without the key.
void need_untrusted_answers();

}  // namespace ibconform
