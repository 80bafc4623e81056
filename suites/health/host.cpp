// The light profile: what the SA tells this host about itself. Every host of a cluster may run
// these at once, so each request is about one port and none touches fabric()'s tables.
#include "harness/runner/check.h"
#include "harness/wire/link.h"
#include "suites/support/findings.h"

namespace ibconform {
namespace {

Query<PathRecord> path_from_here() {
  return Query<PathRecord>()
      .where(PathRecord::sgid, sa().local().gid)
      .where(PathRecord::numb_path, 1);
}

CHECK(Host, Node, .id = "host.node", .scope = Scope::host,
      .statement = "The SA knows this port by its GUID, at the LID that the port has") {
  const LocalPort& port = sa().local();
  const auto reply = sa().get(Query<NodeRecord>().where(NodeRecord::port_guid, port.gid.guid));
  require_ok(reply);
  about(reply).expect_field(NodeRecord::port_guid, port.gid.guid);
  about(reply).expect_field(NodeRecord::lid, port.lid);
}

CHECK(Host, Port, .id = "host.port", .scope = Scope::host,
      .statement = "The SA has this port as active, with the prefix and the SM that the port has") {
  const LocalPort& port = sa().local();
  const auto reply = get_physical_port(Query<PortInfoRecord>()
                                           .where(PortInfoRecord::lid, port.lid)
                                           .where(PortInfoRecord::port_num, port.number));
  require_ok(reply);
  if (!is_stateless_port0(reply.record())) {
    about(reply).expect_field(PortInfoRecord::port_state, PortState::active);
  }
  about(reply).expect_field(PortInfoRecord::gid_prefix, port.gid.prefix);
  about(reply).expect_field(PortInfoRecord::master_sm_lid, port.sm_lid);
}

CHECK(Host, PathToSm, .id = "host.path", .scope = Scope::host,
      .statement = "The SA gives this port a path to the SM") {
  const LocalPort& port = sa().local();
  const auto reply = sa().get(path_from_here().where(PathRecord::dlid, port.sm_lid));
  require_ok(reply);
  about(reply).expect_field(PathRecord::sgid, port.gid);
  about(reply).expect_field(PathRecord::dlid, port.sm_lid);
}

CHECK(Host, Partitions, .id = "host.partitions", .scope = Scope::host,
      .statement = "The SA gives this port a path in each partition where it is a full member") {
  constexpr size_t most_partitions = 16;
  const LocalPort port = sa().local();
  std::vector<PKey> keys = port.pkeys;
  std::erase_if(keys, [](PKey key) { return !is_valid(key) || !is_full_member(key); });
  need(keys, "a port that is a full member of a partition");
  if (!run_options().exhaustive) keys.resize(std::min(keys.size(), most_partitions));
  for (const PKey key : keys) {
    const auto reply =
        sa().get(path_from_here().where(PathRecord::dgid, port.gid).where(PathRecord::pkey, key));
    if (expect_status(reply, Status::ok)) about(reply).expect_field(PathRecord::pkey, key);
  }
}

}  // namespace
}  // namespace ibconform
