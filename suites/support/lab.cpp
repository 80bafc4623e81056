#include "suites/support/lab.h"

#include "harness/runner/expect.h"
#include "suites/support/groups.h"

namespace ibconform {
namespace {

const SpareHost& need_spare_host() {
  need(run_options().spare_host, "a host that can be unplugged, which `ibconform lab` has");
  return *run_options().spare_host;
}

}  // namespace

const LabAccess& the_lab() { return declared(run_options().lab.get(), "Need::lab"); }

std::unique_ptr<Client> client_at(const EndPort& host) {
  return the_lab().client_at(host.guid(), sa().trusted());
}

Gid mgid_shared_with(const Client& other) {
  const Gid own = fresh_mgid();
  return {own.prefix, Guid{uint64_t{other.run_tag()} << 32 | raw(own.guid)}};
}

std::pair<const EndPort*, PKey> host_in_another_partition() {
  need_key();
  for (const PKey key : others_partitions()) {
    for (const EndPort& port : fabric().end_ports()) {
      if (is_host(port.node) && is_in_partition(port, key)) return {&port, key};
    }
  }
  skip("needs a host that is in a partition that this port is not in");
}

Gid spare_gid() {
  const Guid spare = need_spare_host().port_guid;
  return need(fabric().find(spare), "a partition in common with the spare host")->gid();
}

Unplugged::Unplugged() : host_(need_spare_host()) { host_.unplug(); }

Unplugged::~Unplugged() {
  try {
    host_.plug();
  } catch (const std::exception&) {
    // What then fails to come back tells of it.
  }
}

}  // namespace ibconform
