#include "suites/support/record_queries.h"

#include "harness/sa/switch_guard.h"

namespace ibconform {
namespace {

// A query without a LID makes the SM walk every port, so in a larger table only the fields that
// programs really search by are asked alone.
constexpr size_t most_records_scanned = 4096;
constexpr size_t examples_per_field = 3;

bool is_searched_by(const Field& field) {
  return among(field, {&NodeRecord::node_guid, &NodeRecord::port_guid, &NodeRecord::description,
                       &NodeRecord::system_image_guid, &NodeRecord::node_type,
                       &Port::capability_mask, &Port::port_state});
}

bool is_extended_speed(const Field& field) {
  return among(field, {&Port::link_speed_ext_active, &Port::link_speed_ext_supported,
                       &Port::link_speed_ext_enabled});
}

bool is_switch_port_number(const Field& field) {
  return among(field, {&PKeyTableRecord::port_num, &VlArbitrationRecord::output_port});
}

// Elsewhere the field is reserved, and an SA may compare it or not.
bool means_something(const Field& field, ByteView record) {
  // For a switch it is the port that the SM last came in by, which any sweep may change.
  if (among(field, {&NodeRecord::local_port_num, &Port::local_port_num})) {
    const EndPort* owner = fabric().find(lid_of(record));
    return !owner || !owner->is_switch();
  }
  if (!is_extended_speed(field) && !is_switch_port_number(field)) return true;
  const EndPort* port = fabric().find(lid_of(record));
  if (!port) return false;
  if (is_switch_port_number(field)) return port->is_switch();
  return port->info[Port::capability_mask] & port_capability::extended_speeds;
}

Lid base_of(Lid lid) {
  const EndPort* port = fabric().find(lid);
  return port ? port->lid() : lid;
}

Bytes as_value(Lid lid) {
  return NodeRecord::lid.value_in(NodeRecord{}.set(NodeRecord::lid, lid).bytes);
}

Lid lid_in(const Field& field, ByteView record) {
  return static_cast<Lid>(read_bits(record, field.offset, field.width));
}

bool is_lid(const Layout& layout, const Field& field) {
  return &field == layout.fields.front() || &field == &LinkRecord::to_lid;
}

// An SA may answer for the virtual port, for its physical port, or for neither.
bool names_virtual_port(const Request& request) {
  return std::ranges::any_of(request.layout->fields, [&](const Field* field) {
    return is_lid(*request.layout, *field) && request.names(*field) &&
           fabric().virtual_ports().is_own_lid(lid_in(*field, request.payload));
  });
}

std::optional<bool> matches(const Request& request, const Field& field, ByteView record) {
  if (&field == &Port::options) return true;
  if (is_lid(*request.layout, field)) {
    return base_of(lid_in(field, request.payload)) == lid_in(field, record);
  }
  const bool is_capability = among(field, {&Port::capability_mask, &Port::capability_mask2});
  if (is_capability && (request.modifier & Port::match_capabilities)) {
    const uint64_t wanted = read_bits(request.payload, field.offset, field.width);
    return (read_bits(record, field.offset, field.width) & wanted) == wanted;
  }
  return std::nullopt;
}

bool is_within_guid_capacity(const Request& request) {
  const unsigned block = GuidInfoRecord::block_num.read(request.payload);
  if (!request.names(GuidInfoRecord::block_num) || block == 0) return true;
  const EndPort* port = fabric().find(lid_of(request.payload));
  return port && block * GuidInfoRecord::slots.size() < port->info[Port::guid_cap];
}

// expect_records() passes over these fields, since every sweep may change them.
const Field* routes_in(const Layout& layout) {
  const Field* last = layout.fields.back();
  return among(*last, {&Lft::ports, &MulticastForwardingRecord::port_masks}) ? last : nullptr;
}

std::map<Bytes, ByteView> by_identity(const Table& table) {
  std::map<Bytes, ByteView> records;
  for (size_t i = 0; i < table.size(); ++i)
    records[table.layout().identity_of(table[i])] = table[i];
  return records;
}

}  // namespace

Request with_unmasked_filled(Request request) {
  for (const Field* field : request.layout->fields) {
    if (!request.names(*field)) field->store(request.payload, Bytes(field->value_size(), 1));
  }
  return request;
}

void expect_unsupported(const AnyReply& reply) {
  expect_status(reply, Status::unsupported, Status::unsupported_method);
}

bool is_unaligned_switch(Lid lid) {
  const EndPort* port = fabric().find(lid);
  return (!port || port->is_switch()) && raw(lid) % fabric().self().lid_count() != 0 &&
         (port || fabric().port(lid, 1));
}

RecordQueries::RecordQueries(const Layout& layout)
    : layout_(layout),
      lid_(*layout.fields.front()),
      sample_(sampled_records(layout)),
      by_lid_(by_lid(sample_)),
      oracle_{.whole = tested_records(layout),
              .base = any_record(layout),
              .narrowing = {&lid_},
              .matches = matches,
              .may_send = [this](const Request& request) { return may_send(request); },
              .candidates = [this](const Request& request) { return candidates(request); }} {}

bool RecordQueries::may_send(const Request& request) const {
  if (names_virtual_port(request)) return false;
  if (&layout_ == &GuidInfoRecord::layout) return is_within_guid_capacity(request);
  if (&layout_ == &PKeyTableRecord::layout) {
    return !request.names(PKeyTableRecord::block_num) ||
           PKeyTableRecord::block_num.zero_in(request.payload);
  }
  if (reaches_first_block(request)) {
    return request.names(lid_) && !records_at(layout_, lid_of(request.payload)).empty();
  }
  if (&layout_ != &LinkRecord::layout) return true;
  return std::ranges::none_of(
      std::array{&LinkRecord::from_lid, &LinkRecord::to_lid}, [&](const auto* end) {
        return request.names(*end) && is_unaligned_switch(end->read(request.payload));
      });
}

std::optional<Table> RecordQueries::candidates(const Request& request) {
  if (!request.names(lid_)) {
    if (is_read_whole(layout_)) return std::nullopt;
    return sa().exchange(request).table;  // Only to name the symptom of a wrong answer.
  }
  const Lid lid = base_of(lid_of(request.payload));
  auto found = by_lid_.find(lid);
  if (found == by_lid_.end()) {
    const bool exists = is_read_whole(layout_) || fabric().find(lid) || fabric().port(lid, 1);
    found = by_lid_.emplace(lid, exists ? records_at(layout_, lid) : Table(layout_)).first;
  }
  return found->second;
}

std::vector<ByteView> RecordQueries::examples(const Field& field, size_t most) const {
  std::vector<ByteView> chosen;
  std::set<Bytes> values;
  // The sampled ports may all be cabled to switches that may_send() rules out.
  const Table& source = &field == &LinkRecord::to_lid ? oracle_.whole : sample_;
  for (const bool zero : {false, true}) {
    for (size_t i = 0; i < source.size() && chosen.size() < most; ++i) {
      const ByteView record = source[i];
      if (field.zero_in(record) != zero || values.contains(field.value_in(record))) continue;
      AnyQuery query(layout_);
      for (const Field* other : oracle_.narrowing) query.like(*other, record);
      if (!means_something(field, record)) continue;
      if (!may_send(query.like(field, record).request(Method::get_table))) continue;
      values.insert(field.value_in(record));
      chosen.push_back(record);
    }
  }
  if (is_extended_speed(field)) return need(chosen, "a port that supports extended speeds");
  if (is_switch_port_number(field)) return need(chosen, "a switch");
  return need_visible(chosen, fmt::format("a {} that this port can see", layout_.name));
}

ByteView RecordQueries::example_to_vary(const Field& field) {
  if (&field != &Lft::lid) return examples(field, 1).front();
  // With a later block, if there is one, any LID may be tried.
  oracle_.narrowing = layout_.identity;
  return examples(Lft::block_num, 1).front();
}

void RecordQueries::prepare_for(const Field& field) {
  const bool scan_is_cheap =
      is_read_whole(layout_) && (oracle_.whole.size() <= most_records_scanned ||
                                 is_searched_by(field) || run_options().exhaustive);
  // port.base_lid asks by BaseLID alone.
  oracle_.also_alone = scan_is_cheap && !is_extended_speed(field) &&
                       !is_switch_port_number(field) && &field != &Port::base_lid;
  if (&field == &LinkRecord::to_lid) oracle_.narrowing.clear();
}

void RecordQueries::expect_answers(std::vector<Request> requests) const {
  std::erase_if(requests, [&](const Request& request) { return !may_send(request); });
  for (const AnyReply& reply : sa().exchange_all(requests)) {
    const Field* routes = routes_in(layout_);
    if (!oracle_.expect_answer(reply) || !routes) continue;
    const Table expected = oracle_.answer(reply.request);
    const auto blocks = by_identity(expected);
    for (size_t i = 0; i < reply.table.size(); ++i) {
      const ByteView block = reply.table[i];
      if (!about(reply, block).expect_like(*routes, blocks.at(layout_.identity_of(block)))) break;
    }
  }
}

void RecordQueries::ask_by_lids(size_t most, Trust trust) const {
  std::vector<Request> requests;
  for (const ByteView record : examples(lid_, most)) {
    requests.push_back(
        any_record_at(layout_, lid_of(record)).trust(trust).request(Method::get_table));
  }
  expect_answers(std::move(requests));
}

void RecordQueries::filter_match(const Field& field) {
  if (&field == &lid_) return ask_by_lids(sample_.size(), Trust::best);
  prepare_for(field);
  for (const ByteView record : examples(field, examples_per_field)) {
    oracle_.expect_filter(field, record, {field.value_in(record)});
    oracle_.also_alone = false;
  }
  if (&field != &LinkRecord::to_lid) return;
  oracle_.narrowing = {&lid_};
  for (size_t i = 0; i < std::min(sample_.size(), examples_per_field); ++i) {
    oracle_.expect_filter(field, sample_[i], {field.value_in(sample_[i])});
  }
}

void RecordQueries::filter_miss(const Field& field) {
  prepare_for(field);
  const ByteView example = example_to_vary(field);
  if (&field == &GuidInfoRecord::block_num) {
    // A block that the port lacks is for guidinfo.block.beyond; each that it has misses the others.
    need(!field.zero_in(example), "a port with room for more than 8 GUIDs");
    oracle_.expect_filter(field, example, {{1}, {2}});
    return;
  }
  oracle_.expect_filter(field, example, near_misses(field, example));
  if (!is_lid(layout_, field)) return;

  Bytes swapped = field.value_in(example);
  std::ranges::reverse(swapped);
  oracle_.expect_filter(field, example,
                        {as_value(lid_above_all()), as_value(first_multicast_lid),
                         as_value(permissive_lid), swapped});
}

void RecordQueries::filter_zero(const Field& field) {
  prepare_for(field);
  if (&field == &lid_) {
    // Where LID 0 is a wildcard, the answer would otherwise be the whole table.
    oracle_.narrowing = layout_.identity;
    oracle_.also_alone = false;
  }
  const ByteView example = example_to_vary(field);
  if (&field == &Lft::lid) need_later_forwarding_block();
  oracle_.expect_filter(field, example, {Bytes(field.value_size())});
}

void RecordQueries::filter_unmasked() {
  const AnyQuery query = any_record_at(layout_, lid_of(examples(lid_, 1).front()));
  expect_answers({with_unmasked_filled(query.request(Method::get_table))});
}

void RecordQueries::get_one() {
  std::vector<Request> requests;
  for (const ByteView record : examples(lid_, sample_.size())) {
    AnyQuery query = any_record(layout_);
    for (const Field* field : layout_.identity) query.like(*field, record);
    requests.push_back(query.request(Method::get));
  }
  expect_answers(std::move(requests));
}

void RecordQueries::get_none() {
  const Lid lid_of_no_port = &layout_ == &Lft::layout ? first_multicast_lid : permissive_lid;
  expect_answers({any_record_at(layout_, lid_above_all()).request(Method::get),
                  any_record_at(layout_, lid_of_no_port).request(Method::get)});
}

void RecordQueries::get_many() {
  for (const ByteView record : examples(lid_, sample_.size())) {
    const Request request = any_record_at(layout_, lid_of(record)).request(Method::get);
    if (oracle_.answer(request).size() > 1) return expect_answers({request});
  }
  need(is_read_whole(layout_) && oracle_.whole.size() > 1,
       fmt::format("more than one {}", layout_.name));
  if (&layout_ == &Lft::layout) need_later_forwarding_block();
  expect_answers({any_record(layout_).request(Method::get)});
}

void RecordQueries::lmc_range() {
  std::vector<Request> requests;
  for (const ByteView record : examples(lid_, sample_.size())) {
    const EndPort* port = fabric().find(lid_of(record));
    if (!port || port->lid_count() == 1) continue;
    // The last of these is the first LID past the range.
    for (const unsigned offset : std::set{1U, port->lid_count() - 1, port->lid_count()}) {
      const Lid lid = port->lid() + offset;
      requests.push_back(any_record_at(layout_, lid).request(Method::get_table));
      if (&layout_ == &LinkRecord::layout) {
        requests.push_back(
            Query<LinkRecord>().where(LinkRecord::to_lid, lid).request(Method::get_table));
      }
    }
    if (requests.size() >= 3 * examples_per_field && !run_options().exhaustive) break;
  }
  expect_answers(need(requests, "a port with LMC above 0"));
}

void RecordQueries::untrusted() {
  need_key();
  need_untrusted_answers();
  ask_by_lids(examples_per_field, Trust::untrusted);
}

Request RecordQueries::request_for_example(Method method) const {
  AnyQuery query = any_record_at(layout_, fabric().self().lid());
  // The record as it stands, so that an SA that does take a Set changes nothing.
  if (!sample_.empty()) {
    for (const Field* field : layout_.fields) query.like(*field, sample_[0]).without(*field);
    for (const Field* field : layout_.identity) query.like(*field, sample_[0]);
  }
  return query.request(method);
}

void RecordQueries::get_multi() {
  expect_unsupported(sa().exchange(request_for_example(Method::get_multi)));
}

void RecordQueries::read_only() {
  for (const Method method : {Method::set, Method::remove}) {
    const Request request = request_for_example(method);
    const auto reply = sa().exchange_or_silence(request);
    if (!reply) {
      about().in(request).fail(words("no answer to a {}", method), Status::unsupported, "silence");
      return;
    }
    expect_unsupported(*reply);
  }
}

}  // namespace ibconform
