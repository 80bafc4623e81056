#include "suites/support/findings.h"

#include "harness/base/text.h"

namespace ibconform {

void expect_answered_with(const Request& request, Status status) {
  if (const auto reply = sa().exchange_or_silence(request)) {
    expect_status(*reply, status);
  } else {
    about().in(request).fail("no answer", status,
                             "silence, from an SA that answers other requests");
  }
}

void expect_finds_nothing(const AnyQuery& query) {
  expect_status(sa().exchange(query.request(Method::get)), Status::no_records);
  expect_no_records(sa().exchange(query.request(Method::get_table)));
}

bool expect_fields(const AnyReply& reply, ByteView expected, const FieldList& fields) {
  if (!expect_status(reply, Status::ok)) return false;
  if (reply.table.size() != 1) {
    return about(reply).fail(reply.table.empty() ? "no records" : "extra records", "1 record",
                             count_of(reply.table.size(), "record"));
  }
  bool all_held = true;
  for (const Field* field : fields) all_held &= about(reply).expect_like(*field, expected);
  return all_held;
}

bool expect_echo(const AnyReply& reply, const FieldList& fields) {
  const Request& sent = reply.request;
  return expect_fields(reply, sent.payload, fields.empty() ? sent.layout->fields : fields);
}

Table only(const Table& table, const std::function<bool(ByteView)>& wanted) {
  Table part(table.layout());
  for (size_t i = 0; i < table.size(); ++i) {
    if (wanted(table[i])) part.add(table[i]);
  }
  return part;
}

AnyReply only(AnyReply reply, const std::function<bool(ByteView)>& wanted) {
  reply.table = only(reply.table, wanted);
  return reply;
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
