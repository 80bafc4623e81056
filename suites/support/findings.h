// What checks of every topic do with a reply.
#pragma once

#include "harness/runner/check.h"

namespace ibconform {

// Gives the reply back if it is OK, and abandons the case otherwise.
template <class R>
R accepted(R reply) {
  require_ok(reply);
  return reply;
}

// The reply is OK and its one record agrees with `expected` in these fields.
bool expect_fields(const AnyReply& reply, ByteView expected,
                   const std::vector<const Field*>& fields);
// The same, with the record that was sent. Without `fields`, in all of them.
bool expect_echo(const AnyReply& reply, const std::vector<const Field*>& fields = {});

template <class R, class... More>
Table table_of(const R& first, const More&... more) {
  Table table(R::layout);
  for (const R* record : {&first, &more...}) table.add(record->bytes);
  return table;
}

// Leaves out the records that are not wanted, such as other programs'.
AnyReply only(const AnyReply& reply, const std::function<bool(ByteView)>& wanted);
AnyReply without_virtual_ports(AnyReply reply);
// Get, for a query that names a port. If virtual ports that share its LID match too, it is the
// physical port's part of GetTable.
Reply<PortInfoRecord> get_physical_port(const Query<PortInfoRecord>& query);

}  // namespace ibconform
