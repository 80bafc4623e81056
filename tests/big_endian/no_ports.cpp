// In place of the transport, which needs rdma-core.
#include <stdexcept>

#include "harness/transport/world.h"

namespace ibconform {

std::vector<HostPort> list_ports() { return {}; }

std::unique_ptr<MadPort> open_port(const PortChoice&) {
  throw std::logic_error("a recording is the only port");
}

std::unique_ptr<SmpPort> open_smp_port(const LocalPort&, uint64_t) {
  throw std::logic_error("a recording holds no SMPs");
}

}  // namespace ibconform
