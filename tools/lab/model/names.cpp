#include "tools/lab/model/names.h"

#include <fmt/core.h>

#include "harness/base/errors.h"

namespace ibconform::lab {

// A blueprint's LIDs are only a wish, so they name nothing.
Named find_named(const Inventory& fabric, std::string_view name) {
  return find_node(fabric, name, {.place = "the lab", .by_lid = false});
}

PortAddress find_host(const Inventory& fabric, std::string_view name) {
  const Named named = find_named(fabric, name);
  const RecordedNode& node = *fabric.node(named.node);
  if (node.is_switch()) return {named.node, 0};
  if (named.port) return {named.node, *named.port};
  for (const RecordedPort& port : node.ports) {
    if (port.peer) return {named.node, port.number};
  }
  return {named.node, 1};
}

PortAddress find_socket(const Inventory& fabric, std::string_view name) {
  const Named named = find_named(fabric, name);
  if (!fabric.node(named.node)->is_switch()) return find_host(fabric, name);
  if (named.port.value_or(0) == 0) {
    throw UsageError(fmt::format("'{}' is a switch: name one of its ports, as in NODE:1", name));
  }
  return {named.node, *named.port};
}

PortAddress find_cabled(const Inventory& fabric, std::string_view name) {
  const PortAddress port = find_socket(fabric, name);
  if (!fabric.at(port).peer) throw UsageError(fmt::format("'{}' has no cable", name));
  return port;
}

std::string exact_name(PortAddress port) {
  return fmt::format("{}:{}", to_text(port.node), port.port);
}

}  // namespace ibconform::lab
