#include "tools/lab/behaviour/queries.h"

namespace ibconform::lab {
namespace {

using Layouts = std::initializer_list<const Layout*>;
using Fields = std::vector<const Field*>;

const Layouts registration_layouts = {&McMemberRecord::layout, &ServiceRecord::layout,
                                      &InformInfoRecord::layout, &GuidInfoRecord::layout};

std::vector<Request> tables_of(Layouts layouts) {
  std::vector<Request> all;
  for (const Layout* layout : layouts) all.push_back(AnyQuery(*layout).request(Method::get_table));
  return all;
}

// A record is asked about in proportion to the fields that can select it.
std::vector<const Layout*> by_weight(std::span<const Layout* const> layouts) {
  constexpr size_t least = 10;
  std::vector<const Layout*> all;
  for (const Layout* layout : layouts) {
    const bool has_table = !layout->identity.empty() && layout != &PathRecord::layout;
    if (has_table) all.insert(all.end(), std::max(layout->fields.size(), least), layout);
  }
  return all;
}

// Like a real record in some fields, and perhaps just unlike it in one.
Request filter_query(const Layout& layout, const KnownRecords& known, Dice& dice) {
  const Bytes record = known.any_record(layout, dice);
  Request request = AnyQuery(layout).request(dice.percent(25) ? Method::get : Method::get_table);
  if (dice.percent(15)) request.payload = record;
  const auto copy = [&](const Field* field) {
    field->store(request.payload, field->value_in(record));
    request.mask |= field->mask;
    return field;
  };
  const unsigned share_of_identity = dice.one_of({0, 70, 70, 100});
  for (const Field* field : layout.identity) {
    if (dice.percent(share_of_identity)) copy(field);
  }
  const Field* last = nullptr;
  for (size_t count = dice.one_of({1, 1, 1, 2, 3}); count > 0; --count) {
    last = copy(dice.pick(layout.fields));
  }
  if (dice.percent(15)) {
    last->store(request.payload, last->value_in(known.any_record(layout, dice)));
  } else if (dice.percent(45)) {
    miss_narrowly(request, *last, dice);
  }
  if (&layout == &McMemberRecord::layout && dice.percent(30)) {
    const Fields selected{&McMemberRecord::mtu, &McMemberRecord::rate, &McMemberRecord::lifetime};
    known.constrain(request, *dice.pick(selected), dice);
  }
  if (&layout == &PortInfoRecord::layout && dice.percent(15)) {
    const Field* mask =
        dice.pick(Fields{&PortInfoRecord::capability_mask, &PortInfoRecord::capability_mask2});
    const uint64_t some = dice.bits();
    name_field(request, *mask, read_bits(record, mask->offset, mask->width) & some);
    request.modifier = dice.percent(80) ? PortInfoRecord::match_capabilities : 0;
  }
  return request;
}

void constrain_path(Request& request, const KnownRecords& known, Dice& dice) {
  const unsigned rare = dice.one_of({0, 6, 6, 20});
  for (const Field* like : Fields{&PathRecord::raw_traffic, &PathRecord::flow_label,
                                  &PathRecord::hop_limit, &PathRecord::tclass, &PathRecord::sl}) {
    if (dice.percent(rare)) known.constrain(request, *request.layout->find(like->name), dice);
  }
  for (const Field* like :
       Fields{&PathRecord::reversible, &PathRecord::numb_path, &PathRecord::pkey,
              &PathRecord::qos_class, &PathRecord::mtu, &PathRecord::rate, &PathRecord::lifetime}) {
    if (dice.percent(8 + rare)) known.constrain(request, *request.layout->find(like->name), dice);
  }
  if (!dice.percent(known.has_policy() ? 50 : 10)) return;
  const uint64_t service = known.any_service_id(dice);
  if (request.layout == &PathRecord::layout) {
    return name_field(request, PathRecord::service_id, service);
  }
  name_field(request, MultiPathRecord::service_id_high, service >> 56);
  name_field(request, MultiPathRecord::service_id_low, service);
}

void name_end(Query<PathRecord>& query, const FieldOf<PathRecord, Gid>& gid,
              const FieldOf<PathRecord, Lid>& lid, const KnownRecords& known, Dice& dice) {
  const KnownPort port = dice.pick(known.ports());
  const uint64_t way = dice.below(100);
  if (way < 55) query.where(gid, known.gid_near(port, dice));
  if (way < 45 || way >= 92) return;
  // One past its LIDs is another port's, or none's.
  query.where(lid, port.lid + dice.below(bit(port.lmc) + (dice.percent(10) ? 1 : 0)));
}

Request path_query(const KnownRecords& known, Dice& dice) {
  Query<PathRecord> query;
  name_end(query, PathRecord::sgid, PathRecord::slid, known, dice);
  if (dice.percent(88)) {
    name_end(query, PathRecord::dgid, PathRecord::dlid, known, dice);
  } else {
    const auto group = known.any<McMemberRecord>(dice);
    const uint64_t way = dice.below(4);
    if (way != 0) query.where(PathRecord::dgid, group[McMemberRecord::mgid]);
    if (way < 2) query.where(PathRecord::dlid, group[McMemberRecord::mlid] + dice.below(4) / 3);
  }
  Request request = query.request(dice.percent(35) ? Method::get : Method::get_table);
  constrain_path(request, known, dice);
  return request;
}

Request multipath_query(const KnownRecords& known, Dice& dice) {
  // Two paths between two pairs of ports are for path migration, which has code of its own.
  const bool for_migration = dice.percent(30);
  std::array<std::vector<Gid>, 2> ends;
  for (std::vector<Gid>& gids : ends) {
    for (size_t count = for_migration ? 2 : dice.one_of({1, 1, 2, 2, 3}); count > 0; --count) {
      const KnownPort port = dice.pick(known.ports());
      gids.push_back(dice.percent(50) ? port.gid : known.gid_near(port, dice));
    }
  }
  Request request = multipath_request({}, ends[0], ends[1]);
  if (dice.percent(70)) known.constrain(request, MultiPathRecord::numb_path, dice);
  if (for_migration) name_field(request, MultiPathRecord::numb_path, 2);
  if (dice.percent(25)) known.constrain(request, MultiPathRecord::independence_selector, dice);
  constrain_path(request, known, dice);
  if (dice.percent(2)) request.mask &= ~MultiPathRecord::dgid_count.mask;
  if (dice.percent(2)) request.mask &= ~MultiPathRecord::sgid_count.mask;
  return request;
}

Request with_any_trust(Request request, Dice& dice) {
  if (dice.percent(35)) request.trust = Trust::untrusted;
  return request;
}

}  // namespace

std::vector<Request> tables_of_registrations() { return tables_of(registration_layouts); }

std::vector<Request> whole_tables() {
  std::vector<Request> all = tables_of(
      {&NodeRecord::layout, &PortInfoRecord::layout, &LinkRecord::layout, &SwitchInfoRecord::layout,
       &SmInfoRecord::layout, &PKeyTableRecord::layout, &VlArbitrationRecord::layout});
  std::ranges::move(tables_of_registrations(), std::back_inserter(all));
  all.push_back(Query<ClassPortInfo>().request(Method::get));
  return all;
}

std::vector<Request> tables_of_ports(const KnownRecords& known, size_t most_ports, Dice dice) {
  std::vector<Request> all;
  size_t left = known.ports().size();
  for (const KnownPort& port : known.ports()) {
    if (dice.below(left--) >= most_ports) continue;
    --most_ports;
    const auto add = [&](const AnyQuery& query) {
      all.push_back(query.request(Method::get_table));
    };
    add(Query<PathRecord>().where(PathRecord::sgid, port.gid));
    add(Query<SlToVlRecord>().where(SlToVlRecord::lid, port.lid));
    if (!port.is_switch) continue;
    add(Query<LinearForwardingRecord>().where(LinearForwardingRecord::lid, port.lid));
    add(Query<MulticastForwardingRecord>().where(MulticastForwardingRecord::lid, port.lid));
  }
  return all;
}

std::vector<Request> unlikely_requests() {
  static const std::array unserved = {Layout{"RandomForwardingRecord", 0x16, 72},
                                      Layout{"TraceRecord", 0x39, 48},
                                      Layout{"ServiceAssociationRecord", 0x3b, 80}};
  std::vector<const Layout*> layouts(all_layouts().begin(), all_layouts().end());
  for (const Layout& layout : unserved) layouts.push_back(&layout);
  std::vector<Request> all;
  for (const Layout* layout : layouts) {
    for (const Method method :
         {Method::get, Method::set, Method::get_trace_table, Method::get_multi, Method::remove}) {
      all.push_back(AnyQuery(*layout).request(method));
    }
    if (layout->identity.empty()) all.push_back(AnyQuery(*layout).request(Method::get_table));
  }
  all.push_back(Query<SmInfoRecord>().trust(Trust::wrong_key).request(Method::get_table));
  return all;
}

Request any_query(const KnownRecords& known, Dice dice) {
  static const std::vector<const Layout*> layouts = by_weight(all_layouts());
  const uint64_t kind = dice.below(known.has_policy() ? 50 : 100);
  return with_any_trust(kind < 25   ? path_query(known, dice)
                        : kind < 40 ? multipath_query(known, dice)
                                    : filter_query(*dice.pick(layouts), known, dice),
                        dice);
}

Request query_of_registrations(const KnownRecords& known, Dice dice) {
  static const std::vector<const Layout*> layouts = by_weight(registration_layouts);
  return with_any_trust(
      dice.percent(20) ? path_query(known, dice) : filter_query(*dice.pick(layouts), known, dice),
      dice);
}

size_t fields_named_by(const Request& request) {
  return std::ranges::count_if(request.layout->fields,
                               [&](const Field* field) { return request.names(*field); });
}

std::vector<Request> narrower_queries(const Request& query) {
  constexpr size_t most_fields = 10;
  Fields named;
  for (const Field* field : query.layout->fields) {
    if (query.names(*field) && named.size() < most_fields) named.push_back(field);
  }
  std::vector<Request> all;
  for (uint64_t left_out = 1; left_out < bit(named.size()); ++left_out) {
    Request& narrower = all.emplace_back(query);
    for (size_t index = 0; index < named.size(); ++index) {
      if ((left_out & bit(index)) != 0) narrower.mask &= ~named[index]->mask;
    }
  }
  return all;
}

}  // namespace ibconform::lab
