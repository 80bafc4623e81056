// GUIDInfoRecords, and the alias GUIDs that can be set through them.
#include <set>

#include "harness/base/text.h"
#include "harness/runner/check.h"
#include "harness/runner/patience.h"
#include "suites/support/aliases.h"
#include "suites/support/groups.h"
#include "suites/support/paths.h"
#include "suites/support/record_queries.h"

namespace ibconform {
namespace {

unsigned blocks_of(const EndPort& port) {
  return (port.info[PortInfoRecord::guid_cap] + Guids::slots.size() - 1) / Guids::slots.size();
}

CHECK(GuidTables, Ports, .id = "guidinfo.ports",
      .statement = "Each end port has GUID blocks up to its GUIDCap, starting with its own GUID") {
  std::map<Lid, unsigned> found;
  for (const Guids& block : tested_records(Guids::layout).as<Guids>()) {
    const About it = about(block);
    const EndPort* port = fabric().find(block[Guids::lid]);
    it.expect_field(Guids::lid, port && port->lid() == block[Guids::lid], "the LID of an end port");
    if (!port) continue;
    ++found[port->lid()];
    it.expect_field(Guids::block_num, Lt(blocks_of(*port)), "within GUIDCap");
    if (block[Guids::block_num] != 0) continue;
    const EndPort* owner = fabric().find(block[Guids::guid0]);
    it.expect_field(Guids::guid0, owner && owner->lid() == port->lid(), "the port's GUID");
  }
  for (const EndPort* port : tested_ports(Guids::layout)) {
    about(port)
        .in(Guids::layout)
        .expect_that(found[port->lid()], Ge(blocks_of(*port)), "blocks missing");
  }
}

// A limited member has no path to itself, but it has one from the SM.
Query<PathRecord> path_query(const EndPort& owner, Guid guid) {
  const LocalPort& local = sa().local();
  return Query<PathRecord>()
      .where(PathRecord::slid, owner.lid() == local.lid ? local.sm_lid : local.lid)
      .where(PathRecord::dgid, {local.gid.prefix, guid});
}

// To stay free of credit loops, an engine may leave out the route to a switch, and so the path.
bool may_lack_a_path(Lid lid) {
  return fabric().find(lid)->is_switch() &&
         !routing::walk(known_routes(), sa().local().lid, lid).arrived();
}

CHECK(GuidTables, Aliases, .id = "guidinfo.aliases",
      .statement = "A GUID in a port's table leads to that port") {
  std::vector<Request> requests;
  std::vector<Lid> owners;
  for (const Guids& block : sampled_records(Guids::layout).as<Guids>()) {
    const EndPort* port = fabric().find(block[Guids::lid]);
    for (const Slot* slot : Guids::slots) {
      const bool enough = requests.size() >= 64 && !run_options().exhaustive;
      if (block[*slot] == Guid{} || !port || enough) continue;
      requests.push_back(path_query(*port, block[*slot]).request(Method::get));
      owners.push_back(port->lid());
    }
  }
  const auto replies =
      sa().exchange_all(need_visible(requests, "a GUIDInfoRecord that this port can see"));
  for (size_t i = 0; i < replies.size(); ++i) {
    if (replies[i].status == Status::no_records && may_lack_a_path(owners[i])) continue;
    if (expect_status(replies[i], Status::ok))
      about(replies[i]).expect_field(PathRecord::dlid, owners[i]);
  }
}

SUITE(GuidSlots, FieldList(Guids::slots.begin(), Guids::slots.end()));

// The answer of an SA that takes every slot for empty.
bool finds_only_zero(const AnyReply& reply, const Field& slot) {
  const bool zero = slot.zero_in(reply.request.payload);
  // OpenSM gets one value right in the slot of a port's own GUID: zero, which is never there.
  const bool impossible =
      zero && &slot == &Guids::guid0 && Guids::block_num.zero_in(reply.request.payload);
  return !impossible && reply.ok() && reply.table.size() == (zero ? 1 : 0);
}

CHECK_P(GuidSlots, Filter, .id = "guidinfo.filter.guid",
        .statement = "A query by a GUID finds the block that holds it in that slot, and no other") {
  RecordQueries queries(Guids::layout);
  for (const ByteView block : queries.examples(*param, 2)) {
    AnyQuery query = AnyQuery(Guids::layout).like(Guids::lid, block).like(Guids::block_num, block);
    Bytes other = param->value_in(block);
    other.front() ^= 0x80;
    for (const Bytes& value : std::set{param->value_in(block), other, Bytes(other.size())}) {
      const AnyReply reply = sa().exchange(query.where(*param, value).request(Method::get_table));
      const size_t expected = queries.oracle().answer(reply.request).size();
      if (about(lid_of(block))
              .in(reply)
              .expect(reply.table.size() == expected || !finds_only_zero(reply, *param),
                      "the filter does not look at the GUIDs that the port holds",
                      count_of(expected, "record"), count_of(reply.table.size(), "record"))) {
        queries.oracle().expect_answer(reply);
      }
    }
  }
}

CHECK(GuidTables, Beyond, .id = "guidinfo.block.beyond", .level = Level::disruptive,
      .statement = "A query for a block past a port's GUIDCap finds nothing") {
  const EndPort& self = fabric().self();
  expect_no_records(sa().table(block_query(self.lid(), blocks_of(self))));

  const auto reply = sa().table(block_query(self.lid(), 255));
  if (about(self).in(reply).expect(reply.table.size() != blocks_of(self), "block 255 is a wildcard",
                                   "no records", "every block of the port")) {
    expect_no_records(reply);
  }
}

Reply<PathRecord> path_to_alias(Guid alias) { return sa().get(path_query(fabric().self(), alias)); }

SUITE(AliasSlots, FieldList(Guids::slots.begin() + 1, Guids::slots.end()));

CHECK_P(
    AliasSlots, SetAndDelete, .id = "guidinfo.alias.set", .level = Level::disruptive,
    .statement = "An alias GUID is stored in its slot and names the port, until it is deleted") {
  const FreeSlot slot(param);
  const Guid alias = fresh_alias();

  const auto set = accepted(sa().set(slot.holding(alias)));
  expect_records(set, slot.with(alias));
  expect_records(sa().get(slot.block()), slot.with(alias));
  if (const auto path = path_to_alias(alias); expect_status(path, Status::ok)) {
    about(path).expect_field(PathRecord::dlid, fabric().self().lid());
    about(path).expect_field(PathRecord::dgid, {sa().local().gid.prefix, alias});
  }

  expect_records(sa().remove(slot.holding(alias)), slot.with(Guid{}));
  expect_records(sa().get(slot.block()), slot.with(Guid{}));
  expect_status(path_to_alias(alias), Status::no_records, Status::invalid_gid);
}

CHECK(Aliases, Assigned, .id = "guidinfo.alias.assigned", .level = Level::disruptive,
      .statement = "Setting a slot to 0 makes the SM put an unused GUID there") {
  const FreeSlot slot;
  const auto set = accepted(sa().set(slot.holding(Guid{})));

  const Guid alias = slot.in(set);
  about(set).expect_field(slot.field(), alias != Guid{} && !fabric().find(alias), "a new GUID");
  expect_records(sa().get(slot.block()), slot.with(alias));
}

CHECK(Aliases, AssignedAgain, .id = "guidinfo.alias.assigned_again", .level = Level::disruptive,
      .basis = Basis::convention,
      .statement = "The SM assigns a slot the same GUID each time, also after a Delete") {
  const FreeSlot slot;
  const Guid alias = slot.in(accepted(sa().set(slot.holding(Guid{}))));
  expect_records(sa().set(slot.holding(Guid{})), slot.with(alias));
  require_ok(sa().remove(slot.holding(alias)));
  expect_records(sa().set(slot.holding(Guid{})), slot.with(alias));
}

CHECK(
    Aliases, Replaced, .id = "guidinfo.alias.replaced", .level = Level::disruptive,
    .statement = "Setting a slot again keeps its alias, and another GUID takes that one's place") {
  const FreeSlot slot;
  const Guid first = fresh_alias();
  const Guid second{raw(first) + 1};
  for (const Guid alias : {first, first, second}) {
    expect_records(sa().set(slot.holding(alias)), slot.with(alias));
    expect_status(path_to_alias(alias), Status::ok);
  }
  expect_status(path_to_alias(first), Status::no_records, Status::invalid_gid);
}

CHECK(Aliases, LastBlock, .id = "guidinfo.alias.last_block", .level = Level::disruptive,
      .statement = "A port's last block of GUIDs takes an alias, and the first stays as it is") {
  const FreeSlot first;
  const unsigned blocks = blocks_of(fabric().self());
  need(blocks > 1, "a port with room for more than 8 GUIDs");
  const Query<Guids> last = block_query(fabric().self().lid(), blocks - 1);

  const auto set = accepted(sa().set(Query(last).where(Guids::guid0, fresh_alias())));
  about(set).expect_field(Guids::guid0, fresh_alias());
  expect_records(sa().get(last), set.table);
  expect_records(sa().get(FreeSlot::block()), first.with(Guid{}));
  expect_status(path_to_alias(fresh_alias()), Status::ok);
}

CHECK(Aliases, Duplicate, .id = "guidinfo.alias.duplicate", .level = Level::disruptive,
      .statement = "A GUID that is in use is not taken as an alias") {
  const FreeSlot slot;
  const auto set = sa().set(slot.holding(fabric().self().guid()));

  if (set.ok()) expect_records(set, slot.with(Guid{}));
  expect_records(sa().get(slot.block()), slot.with(Guid{}));
}

CHECK(Aliases, InGroup, .id = "guidinfo.alias.in_group", .level = Level::disruptive,
      .basis = Basis::convention,
      .statement = "An alias cannot be deleted while it is a member of a multicast group") {
  need_multicast();
  const FreeSlot slot;
  const Guid alias = fresh_alias();
  require_ok(sa().set(slot.holding(alias)));
  const Gid member{sa().local().gid.prefix, alias};
  const Gid mgid = fresh_mgid();
  join(creation(mgid).where(Member::port_gid, member));

  expect_status(sa().remove(slot.holding(alias)), Status::denied);
  expect_records(sa().get(slot.block()), slot.with(alias));

  require_ok(sa().remove(membership_of(member, mgid)));
  expect_records(sa().remove(slot.holding(alias)), slot.with(Guid{}));
}

uint32_t activity() { return accepted(sa().get(master_query())).record()[SmInfoRecord::act_count]; }

// Here, because a new alias is the cheapest way to make the SM send an SMP.
CHECK(Aliases, Activity, .id = "sminfo.activity", .level = Level::disruptive,
      .statement = "The master's ActCount rises when it programs a port") {
  const FreeSlot slot;
  const uint32_t before = activity();
  require_ok(sa().set(slot.holding(fresh_alias())));

  Patience& programming = per_run().get([] { return Patience(std::chrono::seconds(10)); });
  uint32_t rise = 0;
  programming.poll(world(), [&] {
    rise = activity() - before;
    return rise != 0;
  });
  // No SM sends this many SMPs in that time.
  constexpr uint32_t implausible = bit(24);
  about(sa().local().sm_lid)
      .in(master_query().request(Method::get))
      .expect(rise > 0 && rise < implausible,
              rise == 0 ? "ActCount stands still" : "ActCount leaps or falls",
              words("a little more than {}", before), before + rise);
}

struct BadWrite {
  const char* name;
  Query<Guids> (*spoil)(Query<Guids>);
  Status status;
};

SUITE(BadAlias,
      std::vector<BadWrite>{
          {"no-lid", [](Query<Guids> write) { return write.without(Guids::lid); },
           Status::insufficient_components},
          {"no-block", [](Query<Guids> write) { return write.without(Guids::block_num); },
           Status::insufficient_components},
          {"unknown-lid",
           [](Query<Guids> write) {
             need_visible(sees_every_port() || !fabric().all<SwitchInfoRecord>().empty(),
                          "a switch that this port can see, to know a LID that no port has");
             return write.where(Guids::lid, lid_above_all());
           },
           Status::no_records},
          {"unknown-block",
           [](Query<Guids> write) {
             return write.where(Guids::block_num, blocks_of(fabric().self()));
           },
           Status::no_records},
          // With the GUID that it holds, so that an SA that takes the Set changes nothing.
          {"port-guid",
           [](Query<Guids> write) { return write.where(Guids::guid0, fabric().self().guid()); },
           Status::invalid}});

CHECK_P(BadAlias, Refused, .id = "guidinfo.alias.refused", .level = Level::disruptive,
        .basis = Basis::convention,
        .statement = "A Set that names no usable slot is refused, and changes nothing") {
  const FreeSlot slot;
  expect_answered_with(param.spoil(slot.holding(fresh_alias())).request(Method::set), param.status);
  expect_records(sa().get(slot.block()), slot.with(Guid{}));
}

// OpenSM before 3.3.18 reads past its table for one of these.
CHECK_P(BadAlias, NotDeleted, .id = "guidinfo.alias.delete_refused", .level = Level::disruptive,
        .basis = Basis::convention, .needs = {Need::lab},
        .statement = "A Delete that names no usable slot is refused, and changes nothing") {
  const FreeSlot slot;
  const auto alias = slot.holding(fresh_alias());
  require_ok(sa().set(alias));
  expect_answered_with(param.spoil(alias).request(Method::remove), param.status);
  expect_records(sa().get(slot.block()), slot.with(fresh_alias()));
}

}  // namespace
}  // namespace ibconform
