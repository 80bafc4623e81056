#include "tools/lab/model/names.h"

#include <fmt/core.h>

#include "harness/base/errors.h"
#include "harness/base/text.h"

namespace ibconform::lab {
namespace {

std::vector<Named> with_guid(const Inventory& fabric, Guid guid) {
  if (fabric.node(guid)) return {{guid}};
  const auto port = guid == Guid{} ? std::nullopt : fabric.address_of(guid);
  if (port) return {{port->node, port->port}};
  return {};
}

std::vector<Named> matching(const Inventory& fabric, std::string_view name) {
  const std::string wanted = lower_case(name);
  if (const auto guid = wanted.starts_with("0x") ? parse_hex(wanted) : std::nullopt) {
    return with_guid(fabric, Guid{*guid});
  }
  std::vector<Named> whole;
  std::vector<Named> by_first_word;
  for (const RecordedNode& node : fabric.nodes) {
    const std::string description = lower_case(*node.description);
    if (description == wanted) whole.push_back({node.guid});
    if (description.starts_with(wanted + ' ')) by_first_word.push_back({node.guid});
  }
  return whole.empty() ? by_first_word : whole;
}

}  // namespace

Named find_named(const Inventory& fabric, std::string_view name) {
  std::vector<Named> found = matching(fabric, name);
  const size_t colon = name.rfind(':');
  std::optional<uint64_t> port;
  if (found.empty() && colon != std::string_view::npos) {
    port = parse_number(name.substr(colon + 1));
    if (port) found = matching(fabric, name.substr(0, colon));
  }
  if (found.empty()) throw UsageError(fmt::format("the lab has no node named '{}'", name));
  const RecordedNode& node = *fabric.node(found[0].node);
  if (found.size() > 1) {
    throw UsageError(fmt::format("{} nodes are named '{}': give a GUID, such as {}", found.size(),
                                 name, to_text(node.guid)));
  }
  if (!port) return found[0];
  if (*port > node.port_count || !node.port(*port)) {
    throw UsageError(fmt::format("'{}' has no port {}", *node.description, *port));
  }
  return {found[0].node, static_cast<uint8_t>(*port)};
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

std::string exact_name(PortAddress port) {
  return fmt::format("{}:{}", to_text(port.node), port.port);
}

}  // namespace ibconform::lab
