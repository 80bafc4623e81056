#include "suites/support/groups.h"

namespace ibconform {
namespace {

constexpr size_t most_existing_groups = 4;

Member standing_group(Gid mgid, void (*create)(Gid)) {
  if (const auto found = sa().get(group_query(mgid)); found.ok()) return found.record();
  create(mgid);
  sa().keep_writes();
  return accepted(sa().get(group_query(mgid))).record();
}

void create_widest(Gid mgid) {
  Query<Member> request = creation(mgid)
                              .where(Member::mtu_selector, Selector::best)
                              .where(Member::mtu, all_mtus.front())
                              .where(Member::rate_selector, Selector::best)
                              .where(Member::rate, all_rates().front());
  const Rate granted = join(request)[Member::rate];
  if (!granted.defined() || granted >= fabric().self().rate()) return;
  // An SM may cap only the rates that it reports, and judge joins by the rate behind them.
  leave(mgid);
  join(request.where(Member::rate_selector, Selector::exactly).where(Member::rate, granted));
}

}  // namespace

void need_multicast() { need_capability(sa_capability::multicast, "UD multicast"); }

Gid fresh_mgid(uint32_t head) {
  const uint64_t id = fresh_id();
  return {uint64_t{head} << 32 | id >> 32, Guid{id & 0xffff'ffff}};
}

Query<Member> membership(Gid mgid, uint8_t state) {
  need_multicast();
  return Query<Member>()
      .where(Member::mgid, mgid)
      .where(Member::port_gid, own_gid())
      .where(Member::join_state, state);
}

Query<Member> membership_of(Gid port, Gid mgid, uint8_t state) {
  return membership(mgid, state).where(Member::port_gid, port);
}

Query<Member> creation(Gid mgid, uint8_t state) {
  return membership(mgid, state)
      .where(Member::qkey, sa().run_tag())
      .where(Member::pkey, as_full_member(own_pkeys().front()))
      .where(Member::sl, 0)
      .where(Member::flow_label, 0)
      .where(Member::tclass, 0);
}

Query<Member> any_group() {
  if (sa().answers_untrusted()) return Query<Member>().untrusted();
  return Query<Member>().where(Member::port_gid, own_gid());
}

Query<Member> group_query(Gid mgid) { return any_group().where(Member::mgid, mgid); }

Member join(const Query<Member>& request) { return accepted(sa().set(request)).record(); }

void leave(Gid mgid) { require_ok(sa().remove(membership(mgid))); }

const FieldList& group_fields() {
  static const FieldList fields = {
      &Member::mgid,  &Member::qkey,       &Member::mlid,     &Member::mtu_selector,
      &Member::mtu,   &Member::tclass,     &Member::pkey,     &Member::rate_selector,
      &Member::rate,  &Member::lifetime,   &Member::sl,       &Member::lifetime_selector,
      &Member::scope, &Member::flow_label, &Member::hop_limit};
  return fields;
}

bool expect_no_group(Gid mgid) {
  const auto reply = sa().table(group_query(mgid));
  return expect_status(reply, Status::ok) &&
         about(reply).expect(reply.table.empty(), "the group exists", "no such group",
                             "the group is listed");
}

void expect_refused(const Reply<Member>& reply, Status status) {
  if (!expect_status(reply, status)) return;
  const Member sent = Member::from(reply.request.payload);
  if (reply.request.method == Method::set) {
    expect_no_group(sent[Member::mgid]);
  } else {
    expect_fields(sa().get(group_query(sent[Member::mgid])), sent.bytes, {&Member::mgid});
  }
}

Member widest_group() {
  const Gid mgid = per_run().get([] { return fresh_mgid(); });
  return standing_group(mgid, create_widest);
}

Query<Member> marked_creation(Gid mgid) {
  return creation(mgid)
      .where(Member::mtu_selector, Selector::exactly)
      .where(Member::mtu, all_mtus.front())
      .where(Member::rate_selector, Selector::exactly)
      .where(Member::rate, all_rates().front())
      .where(Member::lifetime_selector, Selector::exactly)
      .where(Member::lifetime, 17)
      .where(Member::tclass, 0x68)
      .where(Member::sl, 3)
      .where(Member::flow_label, 0x5a3c1)
      .where(Member::hop_limit, 7)
      .where(Member::scope, 2);
}

Member marked_group() {
  const Gid mgid = per_run().get([] { return fresh_mgid(); });
  return standing_group(mgid, [](Gid own) { join(marked_creation(own)); });
}

std::vector<Member> existing_groups() {
  need_multicast();
  const Table listed =
      sa().answers_untrusted() ? fabric().table(Member::layout) : sa().table(any_group()).table;
  std::vector<Member> groups;
  for (const Member& group : listed.as<Member>()) {
    if (is_ipoib_broadcast(group[Member::mgid])) groups.push_back(group);
  }
  groups.resize(std::min(groups.size(), most_existing_groups));
  return need(groups, "an IPoIB broadcast group in a partition of this port");
}

std::optional<unsigned> mlid_capacity() {
  std::optional<unsigned> least;
  for (const SwitchInfoRecord& info : fabric().all<SwitchInfoRecord>()) {
    const unsigned capacity = info[SwitchInfoRecord::multicast_fdb_cap];
    if (capacity > 0) least = std::min(capacity, least.value_or(all_mlids));
  }
  return least;
}

}  // namespace ibconform
