// How a user names a node or port of a lab: NODE or NODE:PORT, where NODE is a description, its
// first word or a GUID.
#pragma once

#include <string>
#include <string_view>

#include "harness/inventory/lookup/node_names.h"

namespace ibconform::lab {

// These throw a UsageError if the name fits nothing, or several nodes.
Named find_named(const Inventory& fabric, std::string_view name);
// An adapter's port, its first cabled one unless the name says; or a switch's port 0.
PortAddress find_host(const Inventory& fabric, std::string_view name);
// A socket for a cable. Only an adapter may leave the port out.
PortAddress find_socket(const Inventory& fabric, std::string_view name);
// Such a socket, which must hold a cable.
PortAddress find_cabled(const Inventory& fabric, std::string_view name);

// A switch's port 0 needs none.
inline bool has_cable(const Inventory& fabric, PortAddress port) {
  return port.port == 0 || fabric.at(port).peer.has_value();
}

// A name that fits only this port.
std::string exact_name(PortAddress port);

}  // namespace ibconform::lab
