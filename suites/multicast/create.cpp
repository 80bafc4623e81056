// Creating a multicast group: what the request must hold, and what the SA makes of it.
#include "harness/results/circumstance.h"
#include "harness/runner/check.h"
#include "suites/support/filter_oracle.h"
#include "suites/support/groups.h"
#include "suites/support/lab.h"

namespace ibconform {
namespace {

constexpr uint32_t sa_signature = 0xa01b;
constexpr const char* beyond_tables = "MLID is beyond the switches' tables";

// For a creation that an SA could take and then not let go of.
void need_disruptive() {
  need_leave(sa().level() == Level::disruptive, flag_for(Level::disruptive), Lack::disruptive);
}

CHECK(McastCreate, Granted, .id = "mcast.create.granted", .level = Level::write,
      .cites = "o15-0.2.3",
      .statement = "A new group has the parameters asked for, in the reply and in the table") {
  const Gid mgid = fresh_mgid();
  const Query<Member> request = marked_creation(mgid);
  const auto reply = accepted(sa().set(request));
  const Member group = reply.record();

  expect_echo(reply, maskable_fields(Member::layout, {&Member::mlid, &Member::sl}));
  about(reply).expect_that(group[Member::mlid], among_mlids(all_mlids),
                           "MLID is not a multicast LID");
  expect_fields(sa().get(group_query(mgid)), group.bytes, group_fields());
  // An SM can be set to give every group its partition's SL.
  about(reply).advisory().expect_that(group[Member::sl], Eq(request.record()[Member::sl]),
                                      "SL is overridden");
}

bool holds_only_full_key(PKey key) {
  const std::vector<PKey>& keys = sa().local().pkeys;
  return std::ranges::count(keys, as_full_member(key)) > 0 &&
         std::ranges::count(keys, PKey{partition_of(key)}) == 0;
}

CHECK(McastCreate, Defaults, .id = "mcast.create.defaults", .level = Level::write,
      .cites = "o15-0.2.3",
      .statement = "The SA gives a group that names no MTU or rate ones that its port can use") {
  const Query<Member> request = creation(fresh_mgid());
  const auto reply = sa().set(request);
  if (!reply.ok()) {
    about(fabric().self())
        .in(reply)
        .where(Circumstance::only_full_key, holds_only_full_key(request.record()[Member::pkey]))
        .fail(words("{} instead of {}", reply.status, Status::ok), Status::ok, reply.status);
    abandon();
  }
  const Member widest = widest_group();

  const Mtu most = std::min(widest[Member::mtu], all_mtus.back());
  about(reply).expect_that(reply.record()[Member::mtu], Between(all_mtus.front(), most),
                           "MTU is unusable");
  about(reply).expect_that(reply.record()[Member::rate],
                           Between(all_rates().front(), widest[Member::rate]), "Rate is unusable");
  for (const auto* selector :
       {&Member::mtu_selector, &Member::rate_selector, &Member::lifetime_selector}) {
    about(reply).expect_field(*selector, Selector::exactly);
  }
}

SUITE(McastComponents,
      std::vector<NamedValue<FieldList>>{{"MGID", {&Member::mgid}},
                                         {"PortGID", {&Member::port_gid}},
                                         {"JoinState", {&Member::join_state}},
                                         {"Q_Key", {&Member::qkey}},
                                         {"P_Key", {&Member::pkey}},
                                         {"SL", {&Member::sl}},
                                         {"FlowLabel", {&Member::flow_label}},
                                         {"TClass", {&Member::tclass}},
                                         {"Q_Key+P_Key", {&Member::qkey, &Member::pkey}},
                                         {"Q_Key+TClass", {&Member::qkey, &Member::tclass}}});

CHECK_P(McastComponents, Required, .id = "mcast.create.components", .level = Level::write,
        .cites = "o15.0.1.3",
        .statement = "A creation that leaves out a required component is refused as insufficient") {
  Query<Member> request = creation(fresh_mgid());
  if (param.value.front() == &Member::mgid) need_disruptive();
  for (const Field* field : param.value) request.without(*field);
  expect_refused(sa().set(request), Status::insufficient_components);
}

SUITE(McastCreator, std::vector<NamedValue<uint8_t>>{
                        {"none", 0},
                        {"non_member", join_state::non_member},
                        {"send_only", join_state::send_only},
                        {"non_member+send_only", join_state::non_member | join_state::send_only},
                        {"send_only_full", join_state::send_only_full},
                        {"all", 0xf}});

CHECK_P(McastCreator, FullMember, .id = "mcast.create.join_state", .level = Level::write,
        .cites = "o15.0.1.9",
        .statement = "Only a full member or a send-only full member creates a group") {
  const Query<Member> request = creation(fresh_mgid(), param.value);
  if ((param.value & join_state::send_only_full) == 0) {
    return expect_refused(sa().set(request), Status::invalid);
  }
  need_capability2(sa_capability2::send_only_full_member, "send-only full members");
  expect_echo(sa().set(request), {&Member::mgid, &Member::join_state});
}

SUITE(McastBadMgid,
      std::vector<NamedValue<uint32_t>>{{"first_byte_fa", 0xfa12'1bc0},
                                        {"first_byte_ef", 0xef12'1bc0},
                                        {"first_byte_00", 0x0012'1bc0},
                                        {"reserved_flag_2", 0xff22'1bc0},
                                        {"reserved_flag_4", 0xff52'1bc0},
                                        {"reserved_flag_8", 0xff92'1bc0},
                                        {"sa_signature", 0xff12'0000 | sa_signature}});

CHECK_P(McastBadMgid, Refused, .id = "mcast.create.mgid.invalid", .level = Level::write,
        .cites = "o15-0.1.5",
        .statement = "An MGID that is not multicast, or is reserved, is refused") {
  expect_refused(sa().set(creation(fresh_mgid(param.value))), Status::invalid);
}

SUITE(McastGoodMgid,
      std::vector<NamedValue<uint32_t>>{{"permanent", 0xff02'0000},
                                        {"scope_f", 0xff1f'1bc0},
                                        {"sa_signature_site_local", 0xff15'0000 | sa_signature}});

CHECK_P(McastGoodMgid, Accepted, .id = "mcast.create.mgid.valid", .level = Level::write,
        .cites = "o15-0.1.5", .statement = "An unusual but valid MGID is accepted as it is") {
  expect_echo(sa().set(creation(fresh_mgid(param.value))), {&Member::mgid});
}

// The group must be listed under an MGID that has the SA's signature and this scope.
Reply<Member> create_unnamed(const Query<Member>& request, uint8_t scope) {
  auto reply = accepted(sa().set(request));
  const Gid mgid = reply.record()[Member::mgid];
  const uint64_t head = 0xff10'0000 | scope << 16 | sa_signature;
  about(reply).expect(mgid.prefix >> 32 == head, "MGID has the wrong form",
                      words("an MGID in {}/32", Gid{head << 32, {}}), mgid);
  expect_fields(sa().get(group_query(mgid)), reply.record().bytes, group_fields());
  return reply;
}

CHECK(McastCreate, AssignedMgid, .id = "mcast.create.mgid.assigned", .level = Level::write,
      .cites = "o15.0.1.4, o15.0.1.5",
      .statement = "MGID 0 gets a new MGID with the SA's signature and the scope asked for") {
  constexpr uint8_t link_local = 2, site_local = 5;
  const auto first = create_unnamed(creation({}), link_local);
  const auto second = create_unnamed(creation({}), link_local);
  about(second).expect_that(second.record()[Member::mgid], Ne(first.record()[Member::mgid]),
                            "MGID is in use");
  create_unnamed(creation({}).where(Member::scope, site_local), site_local);
}

CHECK(McastCreate, OwnMlid, .id = "mcast.create.mlid.distinct", .level = Level::write,
      .basis = Basis::convention, .statement = "No other group has the MLID of a new group") {
  for (const Member& group : {widest_group(), marked_group()}) {
    const auto holders = any_group().where(Member::mlid, group[Member::mlid]);
    expect_records(sa().table(holders), table_of(group));
  }
}

CHECK(McastCreate, MlidTooHigh, .id = "mcast.create.mlid.beyond", .level = Level::write,
      .statement = "A creation that asks for the last MLID gets one that the switches hold") {
  const unsigned capacity = *need_visible(mlid_capacity(), "a switch that this port can see");
  const auto reply = sa().set(creation(fresh_mgid()).where(Member::mlid, Lid{0xfffe}));
  if (reply.status == Status::invalid) return held();
  require_ok(reply);
  about(reply).expect_that(reply.record()[Member::mlid], among_mlids(capacity), beyond_tables);
}

struct LifetimeRequest {
  std::string name;
  Selector selector;
  uint8_t value;
};

SUITE(McastLifetime, std::vector<LifetimeRequest>{{"greater", Selector::greater, 0},
                                                  {"less", Selector::less, 20},
                                                  {"less_than_0", Selector::less, 0}});

CHECK_P(McastLifetime, Selected, .id = "mcast.create.lifetime", .level = Level::write,
        .cites = "o15.0.1.8",
        .statement = "A new group's packet lifetime obeys the selector, or the group is refused") {
  const auto reply = sa().set(creation(fresh_mgid())
                                  .where(Member::lifetime_selector, param.selector)
                                  .where(Member::lifetime, param.value));
  const bool less = param.selector == Selector::less;
  if (!reply.ok()) {
    expect_status(reply, less && param.value == 0 ? Status::invalid : Status::ok);
    return;
  }
  const uint8_t granted = reply.record()[Member::lifetime];
  about(reply).expect(less ? granted < param.value : granted > param.value,
                      granted == param.value ? "Lifetime is taken as exact" : "Lifetime is wrong",
                      words("{} than {}", param.selector, param.value), granted);
}

// OpenSM before 3.3.17 makes the group, and refuses every leave of it.
CHECK(McastCreate, ForeignPrefix, .id = "mcast.create.port_gid.foreign", .level = Level::disruptive,
      .basis = Basis::convention,
      .statement = "A PortGID with another subnet's prefix is refused as an invalid GID") {
  const Gid elsewhere{own_gid().prefix ^ 0x0040'0000'0000'1bc0, own_gid().guid};
  expect_refused(sa().set(creation(fresh_mgid()).where(Member::port_gid, elsewhere)),
                 Status::invalid_gid);
  expect_status(sa().remove(membership_of(elsewhere, fresh_mgid())), Status::invalid_gid);
}

CHECK(McastCreate, LinkLocalPrefix, .id = "mcast.create.port_gid.link_local", .level = Level::write,
      .basis = Basis::convention,
      .statement = "A PortGID with the link-local prefix is accepted on any subnet") {
  if (own_gid().prefix != link_local_prefix) need_disruptive();
  const Gid link_local{link_local_prefix, own_gid().guid};
  const auto reply = sa().set(creation(fresh_mgid()).where(Member::port_gid, link_local));
  if (reply.status == Status::invalid_gid && own_gid().prefix != link_local_prefix) {
    about(reply)
        .where(Circumstance::own_subnet_prefix)
        .fail("refused on a subnet with another prefix", Status::ok, reply.status);
  } else {
    expect_echo(reply, {&Member::mgid, &Member::port_gid});
  }
}

// An IPv4 group beside `broadcast`. The tag lies where no IPv4 address reaches.
Query<Member> ipoib_creation(const Member& broadcast) {
  return naming(broadcast,
                {&Member::qkey, &Member::pkey, &Member::sl, &Member::flow_label, &Member::tclass,
                 &Member::hop_limit},
                creation({broadcast[Member::mgid].prefix, Guid{fresh_id()}}));
}

CHECK(McastCreate, Ipoib, .id = "mcast.create.ipoib", .level = Level::write,
      .basis = Basis::convention,
      .statement = "An IPoIB group is created only with the parameters of its broadcast group") {
  const Member broadcast = existing_groups().front();
  const auto other_class = static_cast<uint8_t>(broadcast[Member::tclass] ^ 0x20);
  expect_refused(sa().set(ipoib_creation(broadcast).where(Member::tclass, other_class)),
                 Status::invalid);
  expect_echo(sa().set(ipoib_creation(broadcast)),
              {&Member::mgid, &Member::qkey, &Member::pkey, &Member::sl});
}

CHECK(McastCreate, SolicitedNode, .id = "mcast.create.solicited_node", .level = Level::disruptive,
      .basis = Basis::convention,
      .statement = "Only the IPv6 solicited-node groups of one partition share an MLID") {
  const std::vector<Member> broadcasts = existing_groups();
  const auto create = [](const Member& broadcast, uint64_t low_half) {
    constexpr uint64_t from_ipv4_to_ipv6 = 0x0000'2000'0000'0000;
    const Gid mgid{broadcast[Member::mgid].prefix ^ from_ipv4_to_ipv6, Guid{low_half}};
    const auto reply = accepted(sa().set(ipoib_creation(broadcast).where(Member::mgid, mgid)));
    expect_echo(reply, {&Member::mgid});
    return reply;
  };
  const uint64_t solicited = 0x1'ff00'0000 | (sa().run_tag() & 0xff'fffe);
  const uint64_t lookalike = solicited | bit(44);

  std::vector<Reply<Member>> apart;
  for (const uint64_t low_half : {uint64_t{sa().run_tag()}, lookalike, lookalike + 1, solicited})
    apart.push_back(create(broadcasts.front(), low_half));
  const Member first = apart.back().record();
  if (broadcasts.size() > 1) apart.push_back(create(broadcasts.back(), solicited));
  std::set<Lid> taken;
  for (const Reply<Member>& reply : apart) {
    const Lid mlid = reply.record()[Member::mlid];
    about(reply).expect(taken.insert(mlid).second, "MLID is in use", "a free one", mlid);
  }

  const auto twin = create(broadcasts.front(), solicited + 1);
  if (run_options().lab && the_lab().sm_options().is_on("consolidate_ipv6_snm_req"))
    about(twin).expect_field(Member::mlid, first[Member::mlid]);
  leave(first[Member::mgid]);
  expect_no_group(first[Member::mgid]);
  expect_fields(sa().get(group_query(twin.record()[Member::mgid])), twin.record().bytes,
                group_fields());
}

// Each creation sends the blocks in use to every switch.
void need_time_to_take(unsigned mlids) {
  constexpr size_t most_table_entries = 16384;
  need_leave(mlids * fabric().all<SwitchInfoRecord>().size() <= most_table_entries ||
                 run_options().exhaustive,
             "--exhaustive: taking " + std::to_string(mlids) + " MLIDs is slow here", Lack::option);
}

CHECK(McastCreate, Exhaustion, .id = "mcast.create.mlid.exhausted", .level = Level::disruptive,
      .basis = Basis::convention,
      .statement = "With every MLID taken a creation gets NO_RESOURCES, until a group goes") {
  const unsigned capacity = *need_visible(mlid_capacity(), "a switch that this port can see");
  need_time_to_take(capacity);
  std::map<Lid, Gid> taken;
  auto reply = sa().set(creation(fresh_mgid()));
  for (; reply.ok(); reply = sa().set(creation(fresh_mgid()))) {
    const Lid mlid = reply.record()[Member::mlid];
    const bool is_free = taken.emplace(mlid, reply.record()[Member::mgid]).second;
    if (!about(reply).expect_that(mlid, among_mlids(capacity), beyond_tables)) return;
    if (!about(reply).expect(is_free, "MLID is in use", "a free one", mlid)) return;
  }
  expect_status(reply, Status::no_resources);
  const Lid highest = first_multicast_lid + (capacity - 1);
  if (!taken.empty() && taken.rbegin()->first + 1 == highest) {
    about(reply).expect(sa().get(any_group().where(Member::mlid, highest)).ok(),
                        "the last MLID is not given out", highest, reply.status);
  }

  const Gid last = need(taken, "a free MLID").rbegin()->second;
  expect_status(sa().set(membership(last)), Status::ok);
  leave(last);
  expect_status(sa().set(creation(fresh_mgid())), Status::ok);
}

}  // namespace
}  // namespace ibconform
