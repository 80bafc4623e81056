// What the QoS tables of the ports along a route do with each SL.
#pragma once

#include <bitset>

#include "suites/support/record_tables.h"

namespace ibconform {

// A port by which packets leave. A switch has a mapping for each port by which they come in.
struct Outlet {
  PortId port;
  uint8_t input = 0;

  auto operator<=>(const Outlet&) const = default;
};

inline Outlet outlet_of(const EndPort& port) { return {id_of(port)}; }
// As far as the route can be seen. Its first and last outlets need no forwarding table.
std::vector<Outlet> outlets_between(const EndPort& source, const EndPort& destination);

struct Lanes {
  static constexpr uint8_t drop_vl = 15;

  SlToVlRecord mapping;
  unsigned operational = 1;  // How many data VLs.
  std::bitset<16> weighted;  // By VL. A port that does not arbitrate serves them all.
};

// Null if the SA shows no tables that the SM has set there, or if too many have been read. Skips
// the case unless the SM manages QoS: without that, OpenSM never reads them and answers zeros.
const Lanes* lanes_at(Outlet outlet);

// For two ports that the SA refuses a path in this partition: the SLs that their route drops, if
// the SA does give them a path on another SL. The partition's own is then among them.
std::vector<uint8_t> sls_to_blame(const EndPort& source, const EndPort& destination, PKey key);

}  // namespace ibconform
