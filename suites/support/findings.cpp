#include "suites/support/findings.h"

#include "harness/base/text.h"

namespace ibconform {

bool expect_fields(const AnyReply& reply, ByteView expected,
                   const std::vector<const Field*>& fields) {
  if (!expect_status(reply, Status::ok)) return false;
  if (reply.table.size() != 1) {
    return about(reply).fail(reply.table.empty() ? "no records" : "extra records", "1 record",
                             count_of(reply.table.size(), "record"));
  }
  bool all_held = true;
  for (const Field* field : fields) all_held &= about(reply).expect_like(*field, expected);
  return all_held;
}

bool expect_echo(const AnyReply& reply, const std::vector<const Field*>& fields) {
  const Request& sent = reply.request;
  return expect_fields(reply, sent.payload, fields.empty() ? sent.layout->fields : fields);
}

AnyReply only(const AnyReply& reply, const std::function<bool(ByteView)>& wanted) {
  AnyReply part = reply;
  part.table = Table(reply.table.layout());
  for (size_t i = 0; i < reply.table.size(); ++i) {
    if (wanted(reply.table[i])) part.table.add(reply.table[i]);
  }
  return part;
}

AnyReply without_virtual_ports(AnyReply reply) {
  if (may_hold_virtual_ports(reply.table.layout()))
    reply.table = fabric().virtual_ports().without(reply.table);
  return reply;
}

Reply<PortInfoRecord> get_physical_port(const Query<PortInfoRecord>& query) {
  auto reply = sa().get(query);
  const Lid lid = query.record()[PortInfoRecord::lid];
  if (reply.status != Status::too_many || !fabric().virtual_ports().share(lid)) return reply;
  return Reply<PortInfoRecord>(without_virtual_ports(sa().table(query)));
}

}  // namespace ibconform
