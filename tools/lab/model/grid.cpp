// Generated meshes and tori.
#include <fmt/core.h>

#include "tools/lab/model/blueprint.h"

namespace ibconform::lab {
namespace {

using Place = std::array<unsigned, 3>;

PortAddress port_in_grid(uint64_t first_guid, Place at, uint8_t number) {
  return {Guid{first_guid + 0x100 * at[0] + 0x10 * at[1] + at[2]}, number};
}

PortAddress switch_at(Place at, uint8_t port) { return port_in_grid(0x0002c90500b00000, at, port); }
PortAddress host_at(Place at) { return port_in_grid(0x0002c90500a00000, at, 1); }

std::vector<Place> places_in(GridSize size) {
  std::vector<Place> places;
  for (unsigned x = 0; x < size[0]; ++x) {
    for (unsigned y = 0; y < size[1]; ++y) {
      for (unsigned z = 0; z < size[2]; ++z) places.push_back({x, y, z});
    }
  }
  return places;
}

}  // namespace

void add_grid(Blueprint& blueprint, GridSize size, bool wraps) {
  constexpr LinkMode link{Width::x4, Speed::edr};
  // In each dimension. The port after it leads back, and port 5 to the host.
  constexpr uint8_t onward_ports[] = {1, 3, 6};
  Inventory& fabric = blueprint.fabric;
  for (const Place at : places_in(size)) {
    const std::string name =
        fmt::format("{}{}{}", at[0], at[1], size[2] > 1 ? std::to_string(at[2]) : "");
    fabric.nodes.push_back(
        new_node(NodeType::switch_node, switch_at(at, 0).node, "switch" + name, 8, 0xd2f0));
    fabric.nodes.push_back(
        new_node(NodeType::adapter, host_at(at).node, "host" + name + " mlx5_0", 1, 0x101b));
  }
  fabric.sort();
  for (const Place at : places_in(size)) {
    fabric.connect(host_at(at), switch_at(at, 5), link);
    for (size_t axis = 0; axis < size.size(); ++axis) {
      Place next = at;
      next[axis] = (at[axis] + 1) % size[axis];
      if (next[axis] == 0 && !(wraps && size[axis] > 2)) continue;
      fabric.connect(switch_at(at, onward_ports[axis]), switch_at(next, onward_ports[axis] + 1),
                     link);
    }
  }
  blueprint.sm = host_at({0, 0, 0});
  blueprint.spare = host_at({1, 0, 0});
  blueprint.client = host_at({size[0] - 1, size[1] - 1, size[2] - 1});
}

}  // namespace ibconform::lab
