// How a user names a node or port of a lab: NODE or NODE:PORT, where NODE is a description, its
// first word or a GUID.
#pragma once

#include <string>
#include <string_view>

#include "harness/inventory/topology.h"

namespace ibconform::lab {

using topology::PortRef;
using topology::Topology;

struct Named {
  uint32_t node;
  std::optional<uint8_t> port;
};

// These throw a UsageError if the name fits nothing, or several nodes.
Named find_named(const Topology& fabric, std::string_view name);
// An adapter's port, its first cabled one unless the name says; or a switch's port 0.
PortRef find_host(const Topology& fabric, std::string_view name);
// A socket for a cable. Only an adapter may leave the port out.
PortRef find_socket(const Topology& fabric, std::string_view name);

// A name that fits only this port.
std::string exact_name(const Topology& fabric, PortRef port);

}  // namespace ibconform::lab
