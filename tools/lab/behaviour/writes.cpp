#include "tools/lab/behaviour/writes.h"

#include <fmt/core.h>

namespace ibconform::lab {
namespace {

void spoil_now_and_then(Request& request, Dice& dice) {
  const std::vector<const Field*>& fields = request.layout->fields;
  if (dice.percent(20)) miss_narrowly(request, *dice.pick(fields), dice);
  if (dice.percent(15)) request.mask &= ~dice.pick(fields)->mask;
  if (dice.percent(30)) request.trust = Trust::untrusted;
}

}  // namespace

// Few enough that writes meet: plain ones, IPoIB's, solicited nodes, the SA's own, and unsound
// ones.
Gid Writes::any_mgid(Dice& dice) const {
  if (dice.percent(10)) return {};
  const uint64_t prefix =
      dice.one_of({0xff12'0000'0000'0000, 0xff15'0000'0000'0000, 0xff12'401b'ffff'0000,
                   0xff12'601b'ffff'0000, 0xff12'601b'ffff'0000, 0xff12'a01b'fe80'0000,
                   0xff15'a01b'fe80'0000, 0xff02'0000'0000'0000, 0xfe12'0000'0000'0000});
  return {prefix, Guid{dice.one_of({0x77, 0x1'ff00'0001, 0x1'ff00'0002})}};
}

Gid Writes::own_or_other(const KnownPort& from, Dice& dice) const {
  return known_.gid_near(dice.percent(75) ? from : dice.pick(known_.ports()), dice);
}

Request Writes::join(const KnownPort& from, Dice& dice) const {
  using Member = McMemberRecord;
  const bool creates = dice.percent(55);
  auto group = known_.any<Member>(dice);
  if (creates) group.set(Member::mgid, any_mgid(dice)).set(Member::mlid, {});
  group.set(Member::port_gid, own_or_other(from, dice));
  group.set(Member::join_state,
            dice.percent(70) ? dice.one_of({1, 1, 1, 2, 4, 8}) : dice.below(16));
  Query<Member> query;
  for (const Field* field : Member::layout.fields) {
    const bool is_needed =
        field == &Member::mgid || field == &Member::port_gid || field == &Member::join_state ||
        (creates && (field == &Member::qkey || field == &Member::pkey || field == &Member::sl ||
                     field == &Member::flow_label || field == &Member::tclass));
    if (is_needed || dice.percent(15)) query.like(*field, group);
  }
  Request request = query.request(Method::set);
  for (const Field* field : std::initializer_list<const Field*>{
           &Member::mtu, &Member::rate, &Member::lifetime, &Member::pkey, &Member::sl,
           &Member::qkey, &Member::tclass, &Member::flow_label, &Member::hop_limit,
           &Member::scope}) {
    const bool has_selector = field == &Member::mtu || field == &Member::rate;
    if (dice.percent(has_selector ? 30 : creates ? 15 : 3)) known_.constrain(request, *field, dice);
  }
  if (dice.percent(8)) name_field(request, Member::mlid, raw(first_multicast_lid) + dice.below(70));
  return request;
}

Request Writes::service(const KnownPort& from, Dice& dice) const {
  using Service = ServiceRecord;
  Query<Service> query;
  query.where(Service::service_id, 0x1000'0000'0000'0a00 + dice.below(3));
  query.where(Service::service_gid, own_or_other(from, dice));
  // None ends while the lab runs, even with one bit changed.
  if (dice.percent(60))
    query.where(Service::lease, dice.one_of({0x3'0000, Service::endless_lease}));
  if (dice.percent(70)) query.where(Service::name, fmt::format("service {}", dice.below(3)));
  Request request = query.request(Method::set);
  if (dice.percent(75)) known_.constrain(request, Service::service_pkey, dice);
  if (dice.percent(30)) name_field(request, Service::service_key, dice.below(3));
  for (const Field* field : Service::layout.fields) {
    if (field->offset >= Service::data8_0.offset) name_field(request, *field, dice.below(256));
  }
  return request;
}

Request Writes::subscription_to_all(bool is_generic) {
  return Query<InformInfo>()
      .where(InformInfo::lid_range_begin, Lid{InformInfo::any})
      .where(InformInfo::is_generic, is_generic ? 1 : 0)
      .where(InformInfo::subscribe, 1)
      .where(InformInfo::type, InformInfo::any)
      .where(InformInfo::trap_number, InformInfo::any)
      .where(InformInfo::qpn, 1)
      .where(InformInfo::resp_time_value, 18)
      .where(InformInfo::producer_type, InformInfo::any_producer)
      .request(Method::set);
}

Request Writes::subscription(Dice& dice) const {
  Request request = subscription_to_all(dice.percent(85));
  const KnownPort issuer = dice.pick(known_.ports());
  if (dice.percent(20)) {
    InformInfo::gid.write(request.payload, known_.gid_near(issuer, dice));
  } else if (dice.percent(40)) {
    const uint64_t lid = raw(issuer.lid);
    name_field(request, InformInfo::lid_range_begin, dice.one_of({lid, lid, 1}));
    name_field(request, InformInfo::lid_range_end, dice.one_of({0, lid, lid + 8, 0xbfff}));
  }
  if (dice.percent(60)) {
    name_field(request, InformInfo::trap_number, dice.one_of({64, 66, 67, 128, 144, 256, 257}));
  }
  if (dice.percent(25)) name_field(request, InformInfo::type, dice.below(5));
  if (dice.percent(25)) name_field(request, InformInfo::producer_type, 1 + dice.below(4));
  return request;
}

Request Writes::undoing(Request write, Dice& dice) const {
  if (write.layout == &InformInfo::layout) {
    InformInfo::subscribe.write(write.payload, 0);
    return write;
  }
  if (write.layout == &McMemberRecord::layout) {
    if (dice.percent(35)) write.payload = known_.any_record(*write.layout, dice);
    if (dice.percent(20)) name_field(write, McMemberRecord::join_state, dice.bits());
  }
  write.method = Method::remove;
  return write;
}

Request Writes::any(const KnownPort& from, Dice dice) {
  std::vector<Request>& sent = sent_[from.gid];
  const uint64_t kind = dice.below(100);
  const bool undoes = kind >= 70 && !sent.empty();
  Request request = undoes      ? undoing(dice.pick(sent), dice)
                    : kind < 45 ? join(from, dice)
                    : kind < 58 ? service(from, dice)
                                : subscription(dice);
  spoil_now_and_then(request, dice);
  if (!undoes) sent.push_back(request);
  return request;
}

Request Writes::of_alias_guids(const KnownPort& from, Dice dice) const {
  Query<GuidInfoRecord> query;
  query.where(GuidInfoRecord::lid, (dice.percent(80) ? from : dice.pick(known_.ports())).lid);
  query.where(GuidInfoRecord::block_num, dice.one_of({0, 0, 0, 0, 1, 3, 4, 200}));
  for (const auto* slot : GuidInfoRecord::slots) {
    if (!dice.percent(slot == &GuidInfoRecord::guid0 ? 10 : 30)) continue;
    // Zero leaves the choice to the SM, and a port's own GUID is taken. The others are so few that
    // a port soon asks for one twice.
    const uint64_t alias = 0x0200'0000'a11a'5000 + dice.below(3);
    query.where(*slot, Guid{dice.one_of({0, alias, alias, raw(from.gid.guid)})});
  }
  Request request = query.request(dice.percent(70) ? Method::set : Method::remove);
  spoil_now_and_then(request, dice);
  return request;
}

}  // namespace ibconform::lab
