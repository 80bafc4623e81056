#include "suites/support/lab.h"

#include "harness/runner/expect.h"
#include "suites/support/groups.h"

namespace ibconform {

const LabAccess& the_lab() { return declared(run_options().lab.get(), "Need::lab"); }

std::optional<std::string> engine_by_lab() {
  const auto& lab = run_options().lab;
  if (!lab || !lab->is_own()) return std::nullopt;
  const std::string engine = per_tables().get([&] { return lab->routing_engine(); });
  return engine.empty() ? std::nullopt : std::optional(engine);
}

void need_log() {
  if (!the_lab().is_log_understood()) skip("needs an SM that logs, in OpenSM's words");
}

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
  skip("needs a host that is in a partition that this port is not in", Lack::subject);
}

Gid spare_gid() {
  const Guid spare = the_lab().spare_host().value();
  return need_visible(fabric().find(spare), "a partition in common with the spare host")->gid();
}

Unplugged::Unplugged() { the_lab().set_plugged(the_lab().spare_host().value(), false); }

Unplugged::~Unplugged() {
  try {
    the_lab().set_plugged(the_lab().spare_host().value(), true);
  } catch (const std::exception&) {
    // What then fails to come back tells of it.
  }
}

}  // namespace ibconform
