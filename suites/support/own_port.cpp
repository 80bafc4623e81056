#include "suites/support/own_port.h"

#include "suites/support/paths.h"

namespace ibconform {

Gid own_gid() { return fabric().self().gid(); }

std::vector<PKey> own_pkeys() {
  std::vector<PKey> keys;
  for (const PKey key : sa().local().pkeys) {
    if (is_valid(key) && !holds_partition(keys, partition_of(key))) {
      keys.push_back(key);
    }
  }
  return need(keys, "a valid P_Key on this port");
}

bool is_own_partition(PKey key) { return holds_partition(own_pkeys(), partition_of(key)); }

PKey foreign_pkey() {
  uint16_t key = 0xfb1c;
  while (is_own_partition(PKey{key})) --key;
  return PKey{key};
}

uint64_t fresh_id() {
  uint32_t& serial = per_run().get([] { return uint32_t{0}; });
  return uint64_t{sa().run_tag()} << 32 | ++serial;
}

bool is_in_partition(const EndPort& port, PKey key) {
  return holds_partition(fabric().pkeys(port), partition_of(key));
}

std::vector<const EndPort*> partners() {
  const PKey key = own_pkeys().front();
  const auto can_be_reached = [&](const EndPort& port) {
    return sa().get(between(fabric().self(), port).where(PathRecord::pkey, key)).ok();
  };
  std::vector<const EndPort*> hosts = sampled_ports();
  std::erase_if(hosts, [&](const EndPort* port) {
    if (!is_host(port->node) || port->guid() == own_gid().guid) return true;
    return !(sa().trusted() ? is_in_partition(*port, key) : can_be_reached(*port));
  });
  return need(hosts, "another host in this port's first partition");
}

std::vector<PKey> others_partitions() {
  constexpr size_t most = 4;
  if (!sa().trusted()) return {};
  std::set<PKey> held;
  for (const EndPort& port : fabric().end_ports()) {
    for (const PKey key : fabric().pkeys(port)) held.insert(as_full_member(key));
  }
  std::vector<PKey> keys;
  for (const PKey key : held) {
    if (keys.size() < most && is_valid(key) && !is_own_partition(key)) keys.push_back(key);
  }
  return keys;
}

}  // namespace ibconform
