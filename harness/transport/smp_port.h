// The way to the nodes themselves. It can only send Gets, and one at a time, as VL15 has no flow
// control and the SM needs it too.
#pragma once

#include <variant>

#include "harness/transport/mad_port.h"

namespace ibconform {

// The port to leave by at each hop. An empty route leads to this host's own adapter.
using DirectedRoute = std::vector<uint8_t>;
constexpr size_t most_directed_hops = 63;

enum class SmpAttribute : uint16_t {
  node_description = 0x10,
  node_info = 0x11,
  switch_info = 0x12,
  guid_info = 0x14,
  port_info = 0x15,
  pkey_table = 0x16,
  sl_to_vl_table = 0x17,
  vl_arbitration_table = 0x18,
  linear_forwarding_table = 0x19,
  multicast_forwarding_table = 0x1b,
  sm_info = 0x20,
};

class SmpPort {
 public:
  using Address = std::variant<DirectedRoute, Lid>;

  virtual ~SmpPort() = default;

  // The port that SMPs leave by, which need not be the one that reaches the SA.
  virtual const LocalPort& local() const = 0;
  // The attribute's 64 bytes. Nothing if the node refuses or stays silent. Throws Interrupted.
  virtual std::optional<Bytes> get(const Address& to, SmpAttribute attribute,
                                   uint32_t modifier) = 0;
};

// Opens whichever device of that port takes SMPs, or throws CouldNotTest with the reason.
std::unique_ptr<SmpPort> open_smp_port(const LocalPort& port, uint64_t m_key);

}  // namespace ibconform
