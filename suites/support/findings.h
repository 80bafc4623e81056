// What checks of every topic do with a reply.
#pragma once

#include "harness/runner/check.h"

namespace ibconform {

using FieldList = std::vector<const Field*>;

inline bool among(const Field& field, std::initializer_list<const Field*> fields) {
  return std::ranges::count(fields, &field) > 0;
}

// The query, which also names these fields with the values that they have in `record`.
template <class R>
Query<R> naming(const R& record, const FieldList& fields, Query<R> query = {}) {
  for (const Field* field : fields) query.like(*field, record);
  return query;
}

// Gives the reply back if it is OK, and abandons the case otherwise.
template <class R>
R accepted(R reply) {
  require_ok(reply);
  return reply;
}

// Where the standard allows two statuses. A finding names the first.
inline bool expect_status(const AnyReply& reply, Status expected, Status or_else) {
  return expect_status(reply, reply.status == or_else ? or_else : expected);
}
// For a request that some SAs ignore.
void expect_answered_with(const Request& request, Status status);
// Get gives NO_RECORDS, and GetTable an empty table.
void expect_finds_nothing(const AnyQuery& query);

// The reply is OK and its one record agrees with `expected` in these fields.
bool expect_fields(const AnyReply& reply, ByteView expected, const FieldList& fields);
// The same, with the record that was sent. Without `fields`, in all of them.
bool expect_echo(const AnyReply& reply, const FieldList& fields = {});

template <class R, class... More>
Table table_of(const R& first, const More&... more) {
  Table table(R::layout);
  for (const R* record : {&first, &more...}) table.add(record->bytes);
  return table;
}

// These leave out the records that are not wanted, such as other programs'.
Table only(const Table& table, const std::function<bool(ByteView)>& wanted);
AnyReply only(AnyReply reply, const std::function<bool(ByteView)>& wanted);
AnyReply without_virtual_ports(AnyReply reply);
// Get, for a query that names a port. If virtual ports that share its LID match too, it is the
// physical port's part of GetTable.
Reply<PortInfoRecord> get_physical_port(const Query<PortInfoRecord>& query);

}  // namespace ibconform
