// Works out the right answer to a query from a whole table, and holds the SA to it.
//
//   SUITE(ServiceFilter, maskable_fields(ServiceRecord::layout));
//   CHECK_P(ServiceFilter, Miss, ...) {
//     const FilterOracle oracle{.whole = table, .narrowing = {&ServiceRecord::service_id}};
//     oracle.expect_filter(*param, ours.bytes, near_misses(*param, ours.bytes));
//   }
#pragma once

#include "suites/support/findings.h"

namespace ibconform {

FieldList maskable_fields(const Layout& layout, const FieldList& except = {});

std::multiset<Bytes> identities(const Table& table);
// Equality; text ends at its NUL.
bool same_value(const Field& field, ByteView a, ByteView b);

// Values that differ from the example's at one end only: a comparison of only a part of the field
// takes one of them for the example's.
std::vector<Bytes> near_misses(const Field& field, ByteView example);

struct FilterOracle {
  const Table& whole;  // Every record that a query can return. It must outlive the oracle.
  // What every query starts from: its trust, and components that all of them name.
  AnyQuery base{whole.layout()};
  // Named beside the field under test, with the example's values, to keep the answer small.
  FieldList narrowing;
  // Also ask by the field alone, with the first value whose answer is small, once the narrowed
  // answers were right.
  bool also_alone = false;
  FieldList not_compared;

  // Optional. Whether a record satisfies one named field; nothing leaves it to same_value().
  std::function<std::optional<bool>(const Request&, const Field&, ByteView record)> matches;
  // Optional. Requests that it rejects are not sent.
  std::function<bool(const Request&)> may_send;
  // Optional. A part of `whole` that holds every match; nothing stands for all of it.
  std::function<std::optional<Table>(const Request&)> candidates;
  // Optional. Records that it rejects, such as other programs', are left out of each reply.
  std::function<bool(ByteView record)> judged;

  Table answer(const Request& request) const;

  // Asks by `field` with each value, and compares the replies with answer(). The symptoms are those
  // of expect_records(), and "the component is ignored".
  bool expect_filter(const Field& field, ByteView example, const std::vector<Bytes>& values) const;
  // With the example's value, its near misses and zero, until one of them fails.
  bool expect_filter(const Field& field, ByteView example) const;

  // For any Get or GetTable. A Get must give NO_RECORDS, the one record, or TOO_MANY.
  bool expect_answer(const AnyReply& reply) const;
};

}  // namespace ibconform
