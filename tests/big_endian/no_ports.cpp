// In place of the transport, which needs rdma-core.
#include <stdexcept>

#include "harness/transport/smp_port.h"

namespace ibconform {

std::unique_ptr<SmpPort> open_smp_port(const LocalPort&, uint64_t) {
  throw std::logic_error("a recording holds no SMPs");
}

}  // namespace ibconform
