#include "harness/inventory/planes.h"

#include <algorithm>

#include "harness/wire/link.h"

namespace ibconform {
namespace {

bool could_be_a_plane(const RecordedPort& port) {
  return port.guid != Guid{} && port.number != 0 &&
         (may_be_a_plane(port.width, port.speed) || port.state == PortState::down);
}

}  // namespace

std::vector<const RecordedPort*> planes_of(const RecordedNode& node, const RecordedPort& port) {
  if (!could_be_a_plane(port)) return {&port};
  std::vector<const RecordedPort*> planes;
  for (const RecordedPort& other : node.ports) {
    if (other.guid == port.guid && other.lid == port.lid && could_be_a_plane(other))
      planes.push_back(&other);
  }
  return planes;
}

bool is_a_later_plane(const RecordedNode& node, const RecordedPort& port) {
  return could_be_a_plane(port) && planes_of(node, port).front()->number != port.number;
}

LinkMode whole_link(const RecordedNode& node, const RecordedPort& port) {
  const std::vector<const RecordedPort*> planes = planes_of(node, port);
  LinkMode link = port.link();
  if (planes.size() == 1) return link;
  unsigned all_lanes = 0;
  for (const RecordedPort* plane : planes) {
    all_lanes += lanes(plane->width);
    if (plane->speed != Speed::unknown) link.speed = std::min(link.speed, plane->speed);
  }
  for (const Width width : {Width::x1, Width::x2, Width::x4, Width::x8}) {
    if (lanes(width) <= all_lanes) link.width = width;
  }
  return link;
}

bool has_planes(const Inventory& fabric) {
  return std::ranges::any_of(fabric.nodes, [](const RecordedNode& node) {
    return !node.is_switch() && std::ranges::any_of(node.ports, [&](const RecordedPort& port) {
      return is_a_later_plane(node, port);
    });
  });
}

bool are_in_one_box(const RecordedNode& one, const RecordedNode& other) {
  return one.is_switch() && other.is_switch() && one.system_guid != Guid{} &&
         one.system_guid == other.system_guid;
}

}  // namespace ibconform
