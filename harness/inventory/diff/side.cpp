#include "harness/inventory/diff/side.h"

#include "harness/base/text.h"
#include "harness/inventory/lookup/node_names.h"

namespace ibconform::diffing {
namespace {

bool sees_as_much(const std::optional<Viewpoint>& viewer, const std::optional<Viewpoint>& as) {
  if (!viewer || viewer->sees_every_port()) return true;
  return as && as->port_guid == viewer->port_guid && as->pkeys == viewer->pkeys;
}

}  // namespace

Side::Side(const Inventory& own, const Inventory& other, const NameMap& names)
    : inventory(own),
      other(other),
      names_(names),
      other_sees_as_much_(sees_as_much(other.recorded_by, own.recorded_by)) {}

const RecordedNode* Side::counterpart(Guid node) const {
  const auto stand_in = stand_ins_.find(node);
  return other.node(stand_in == stand_ins_.end() ? node : stand_in->second);
}

std::optional<PortAddress> Side::counterpart(PortAddress address) const {
  const RecordedNode* node = counterpart(address.node);
  if (!node) return std::nullopt;
  // It does not matter which port of a new adapter got the one cable.
  if (node->guid != address.node && !node->is_switch() && node->ports.size() == 1 &&
      inventory.node(address.node)->ports.size() == 1) {
    return PortAddress{node->guid, node->ports.front().number};
  }
  return PortAddress{node->guid, address.port};
}

bool Side::other_would_show(const RecordedNode& node) const {
  return other_sees_as_much_ || std::ranges::any_of(node.ports, [&](const RecordedPort& port) {
           return port.pkeys && any_can_talk(*port.pkeys, other.recorded_by->pkeys);
         });
}

std::string Side::name(const RecordedNode& node) const { return shown_name(node, names_); }

Subject Side::label(Guid node) const { return NamedPort{name(*inventory.node(node)), node}; }

Subject Side::label(PortAddress address) const {
  const RecordedNode& node = *inventory.node(address.node);
  const RecordedPort* port = node.port(address.port);
  const Guid guid = port && port->guid != Guid{} ? port->guid : node.guid;
  return NamedPort{name(node), guid, address.port, {}, node.guid};
}

}  // namespace ibconform::diffing
