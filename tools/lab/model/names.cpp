#include "tools/lab/model/names.h"

#include <fmt/core.h>

#include "harness/base/errors.h"
#include "harness/base/text.h"

namespace ibconform::lab {
namespace {

std::vector<Named> with_guid(const Topology& fabric, uint64_t guid) {
  for (uint32_t node = 0; node < fabric.nodes.size(); ++node) {
    if (fabric.nodes[node].guid == guid) return {{node}};
  }
  for (const PortRef ref : fabric.ports()) {
    if (fabric.is_end_port(ref) && fabric.at(ref).guid == guid) return {{ref.node, ref.port}};
  }
  return {};
}

std::vector<Named> matching(const Topology& fabric, std::string_view name) {
  const std::string wanted = lower_case(name);
  if (const auto guid = wanted.starts_with("0x") ? parse_hex(wanted) : std::nullopt) {
    return with_guid(fabric, *guid);
  }
  std::vector<Named> whole;
  std::vector<Named> by_first_word;
  for (uint32_t node = 0; node < fabric.nodes.size(); ++node) {
    const std::string description = lower_case(fabric.nodes[node].description);
    if (description == wanted) whole.push_back({node});
    if (description.starts_with(wanted + ' ')) by_first_word.push_back({node});
  }
  return whole.empty() ? by_first_word : whole;
}

}  // namespace

Named find_named(const Topology& fabric, std::string_view name) {
  std::vector<Named> found = matching(fabric, name);
  const size_t colon = name.rfind(':');
  std::optional<uint64_t> port;
  if (found.empty() && colon != std::string_view::npos) {
    port = parse_number(name.substr(colon + 1));
    if (port) found = matching(fabric, name.substr(0, colon));
  }
  if (found.empty()) throw UsageError(fmt::format("the lab has no node named '{}'", name));
  const topology::Node& node = fabric.nodes[found[0].node];
  if (found.size() > 1) {
    throw UsageError(fmt::format("{} nodes are named '{}': give a GUID, such as {:#018x}",
                                 found.size(), name, node.guid));
  }
  if (!port) return found[0];
  if (*port > node.port_count() || (*port == 0 && !node.is_switch())) {
    throw UsageError(fmt::format("'{}' has no port {}", node.description, *port));
  }
  return {found[0].node, static_cast<uint8_t>(*port)};
}

PortRef find_host(const Topology& fabric, std::string_view name) {
  const Named named = find_named(fabric, name);
  const topology::Node& node = fabric.nodes[named.node];
  if (node.is_switch()) return {named.node, 0};
  if (named.port) return {named.node, *named.port};
  for (unsigned port = 1; port <= node.port_count(); ++port) {
    if (node.ports[port].peer) return {named.node, static_cast<uint8_t>(port)};
  }
  return {named.node, 1};
}

PortRef find_socket(const Topology& fabric, std::string_view name) {
  const Named named = find_named(fabric, name);
  if (!fabric.nodes[named.node].is_switch()) return find_host(fabric, name);
  if (named.port.value_or(0) == 0) {
    throw UsageError(fmt::format("'{}' is a switch: name one of its ports, as in NODE:1", name));
  }
  return {named.node, *named.port};
}

std::string exact_name(const Topology& fabric, PortRef port) {
  return fmt::format("{:#018x}:{}", fabric.nodes[port.node].guid, port.port);
}

}  // namespace ibconform::lab
