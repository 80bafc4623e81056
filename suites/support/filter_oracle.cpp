#include "suites/support/filter_oracle.h"

#include "harness/base/text.h"
#include "harness/results/circumstance.h"

namespace ibconform {
namespace {

constexpr size_t most_records_asked_alone = 256;

bool is_text(const Field& field) { return field.to_text == &Codec<std::string>::text; }

// Whether the reply is the right answer to the same query without `field`.
bool ignores(const FilterOracle& oracle, const AnyReply& reply, const Field& field) {
  Request unfiltered = reply.request;
  unfiltered.mask &= ~field.mask;
  return identities(reply.table) == identities(oracle.answer(unfiltered));
}

// Whether each record that was not asked for is there although it holds another value.
bool extras_differ_in(const Field& field, const AnyReply& reply, const Table& expected) {
  const std::multiset<Bytes> wanted = identities(expected);
  const auto is_extra_alike = [&](ByteView record) {
    return !wanted.contains(reply.table.layout().identity_of(record)) &&
           same_value(field, record, reply.request.payload);
  };
  return only(reply.table, is_extra_alike).empty();
}

// A Get for a physical port may then match its virtual ports too.
bool names_shared_lid(const Request& request) {
  const bool is_port =
      request.layout == &NodeRecord::layout || request.layout == &PortInfoRecord::layout;
  return is_port && request.method == Method::get && request.names(NodeRecord::lid) &&
         fabric().virtual_ports().share(NodeRecord::lid.read(request.payload));
}

bool ask_by(const FilterOracle& oracle, const Field& field, std::vector<Request> requests) {
  if (oracle.may_send) std::erase_if(requests, std::not_fn(oracle.may_send));
  bool all_held = true;
  for (const AnyReply& whole : sa().exchange_all(requests)) {
    const AnyReply reply =
        oracle.judged ? only(whole, oracle.judged) : without_virtual_ports(whole);
    const Table expected = oracle.answer(reply.request);
    if (reply.ok() && reply.table.size() > expected.size() && ignores(oracle, reply, field)) {
      all_held =
          about()
              .in(reply)
              .where(Circumstance::other_values_held, extras_differ_in(field, reply, expected))
              .fail("the component is ignored", count_of(expected.size(), "record"),
                    words("{}, as if {} had not been named", count_of(reply.table.size(), "record"),
                          field.name));
    } else {
      all_held &= expect_records(reply, expected, oracle.not_compared);
    }
  }
  return all_held;
}

}  // namespace

FieldList maskable_fields(const Layout& layout, const FieldList& except) {
  FieldList fields = layout.fields;
  std::erase_if(fields, [&](const Field* field) {
    return field->mask == no_mask || std::ranges::count(except, field) > 0;
  });
  return fields;
}

std::multiset<Bytes> identities(const Table& table) {
  std::multiset<Bytes> all;
  for (size_t i = 0; i < table.size(); ++i) all.insert(table.layout().identity_of(table[i]));
  return all;
}

bool same_value(const Field& field, ByteView a, ByteView b) {
  if (!is_text(field)) return field.equal_in(a, b);
  return Codec<std::string>::read(field, a) == Codec<std::string>::read(field, b);
}

std::vector<Bytes> near_misses(const Field& field, ByteView example) {
  Bytes high = field.value_in(example);
  Bytes low = high;
  if (is_text(field)) {
    const size_t length = Codec<std::string>::read(field, example).size();
    high.front() = high.front() == '~' ? '!' : '~';
    if (length < 2) return {high};
    low[length - 1] = 0;
    return {high, low};
  }
  high.front() ^= 1U << ((field.width - 1U) % 8);
  low.back() ^= 1U;
  // Zero is a case of its own.
  const Bytes zero(high.size());
  if (high == low || low == zero) return {high};
  if (high == zero) return {low};
  return {high, low};
}

Table FilterOracle::answer(const Request& request) const {
  FieldList named = whole.layout().fields;
  std::erase_if(named, [&](const Field* field) { return !request.names(*field); });
  const auto satisfies = [&](ByteView record) {
    return std::ranges::all_of(named, [&](const Field* field) {
      const auto verdict = matches ? matches(request, *field, record) : std::nullopt;
      return verdict ? *verdict : same_value(*field, request.payload, record);
    });
  };

  const auto few = candidates ? candidates(request) : std::nullopt;
  return only(few ? *few : whole, satisfies);
}

bool FilterOracle::expect_filter(const Field& field, ByteView example) const {
  return expect_filter(field, example, {field.value_in(example)}) &&
         expect_filter(field, example, near_misses(field, example)) &&
         (field.zero_in(example) || expect_filter(field, example, {Bytes(field.value_size())}));
}

bool FilterOracle::expect_filter(const Field& field, ByteView example,
                                 const std::vector<Bytes>& values) const {
  AnyQuery narrowed = base;
  for (const Field* other : narrowing) narrowed.like(*other, example);

  std::vector<Request> requests;
  std::vector<Request> alone;
  for (const Bytes& value : values) {
    requests.push_back(narrowed.where(field, value).request(Method::get_table));
    // Alone, the field makes the SM walk every record. One value shows that the walk looks at it.
    if (!alone.empty() && !run_options().exhaustive) continue;
    Request request = AnyQuery(base).where(field, value).request(Method::get_table);
    if (also_alone && request.mask != requests.back().mask &&
        answer(request).size() <= most_records_asked_alone) {
      alone.push_back(std::move(request));
    }
  }
  return ask_by(*this, field, std::move(requests)) && ask_by(*this, field, std::move(alone));
}

bool FilterOracle::expect_answer(const AnyReply& reply) const {
  if (reply.status == Status::too_many && names_shared_lid(reply.request)) {
    held();
    return true;
  }
  const Table expected = answer(reply.request);
  if (reply.request.method == Method::get && expected.size() != 1) {
    return expect_status(reply, expected.empty() ? Status::no_records : Status::too_many);
  }
  return expect_records(without_virtual_ports(reply), expected, not_compared);
}

}  // namespace ibconform
