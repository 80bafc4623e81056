// An alias GUID stands for its port in every kind of record that names a GID.
#include "harness/runner/check.h"
#include "suites/support/aliases.h"
#include "suites/support/groups.h"
#include "suites/support/paths.h"
#include "suites/support/services.h"

namespace ibconform {
namespace {

CHECK(AliasUse, Paths, .id = "guidinfo.alias.paths", .level = Level::disruptive,
      .statement = "An alias has its port's paths, under its own GID, in GetMulti too") {
  using P = PathRecord;
  const EndPort& peer = *peers(1)[0];
  const Gid alias = new_alias();

  for (const auto* end : {&P::sgid, &P::dgid}) {
    PathQuery query =
        end == &P::sgid ? between(fabric().self(), peer) : between(peer, fabric().self());
    P path = accepted(sa().get(query)).record().set(*end, alias);
    const auto reply = sa().get(query.where(*end, alias));
    if (reply.record()[P::hop_limit] == alias_hop_limit) path.set(P::hop_limit, alias_hop_limit);
    expect_path(reply, path);

    if ((sa().class_port_info()[ClassPortInfo::capability_mask] & sa_capability::multipath) == 0)
      continue;
    const auto one = Query<MultiPathRecord>().where(MultiPathRecord::numb_path, 1);
    const Request request =
        multipath_request(one, std::array{path[P::sgid]}, std::array{path[P::dgid]});
    expect_fields(sa().exchange(request), path.bytes, {&P::sgid, &P::dgid, &P::slid, &P::dlid});
  }
}

CHECK(AliasUse, Member, .id = "guidinfo.alias.member", .level = Level::disruptive,
      .statement = "An alias and its port are two members of a group, and leave it one by one") {
  need_key();
  const Gid alias = new_alias();
  const Gid mgid = fresh_mgid();
  const Member own = join(marked_creation(mgid));
  const Member second = join(membership_of(alias, mgid));

  const auto members = members_query(mgid);
  expect_records(sa().table(members), table_of(own, second));
  leave(mgid);
  expect_records(sa().table(members), table_of(second));
  expect_status(sa().get(PathQuery().where(PathRecord::sgid, alias).where(PathRecord::dgid, mgid)),
                Status::ok);
}

CHECK(AliasUse, Service, .id = "guidinfo.alias.service", .level = Level::disruptive,
      .statement = "A service can be registered for an alias, and keeps that GID") {
  const auto registration = new_service(new_alias());
  if (!expect_status(sa().set(registration), Status::ok)) return;
  expect_fields(sa().get(service_query(registration)), registration.record().bytes,
                ServiceRecord::layout.identity);
}

}  // namespace
}  // namespace ibconform
