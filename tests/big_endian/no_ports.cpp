// In place of the transport, which needs rdma-core, and of bundles, which need zlib.
#include <stdexcept>

#include "harness/inventory/formats/bundle_record.h"
#include "harness/transport/world.h"

namespace ibconform {

std::vector<HostPort> list_ports() { return {}; }

std::unique_ptr<MadPort> open_port(const PortChoice&) {
  throw std::logic_error("a recording is the only port");
}

std::unique_ptr<SmpPort> open_smp_port(const LocalPort&, uint64_t) {
  throw std::logic_error("a recording holds no SMPs");
}

std::optional<Inventory> inventory_of_bundle(TextFile&) { return std::nullopt; }

}  // namespace ibconform
