// Generated meshes and tori.
#include <fmt/core.h>

#include "tools/lab/model/blueprint.h"

namespace ibconform::lab {

void add_grid(Blueprint& blueprint, unsigned width, unsigned height, bool wraps) {
  constexpr uint64_t switches = 0x0002c90500b00000;
  constexpr uint64_t hosts = 0x0002c90500a00000;
  constexpr LinkMode link{Width::x4, Speed::edr};
  const auto port = [](uint64_t kind, unsigned x, unsigned y, uint8_t number) {
    return PortAddress{Guid{kind + 0x100 * x + 0x10 * y}, number};
  };
  Inventory& fabric = blueprint.fabric;
  for (unsigned x = 0; x < width; ++x) {
    for (unsigned y = 0; y < height; ++y) {
      fabric.nodes.push_back(new_node(NodeType::switch_node, port(switches, x, y, 0).node,
                                      fmt::format("switch{}{}", x, y), 8, 0xd2f0));
      fabric.nodes.push_back(new_node(NodeType::adapter, port(hosts, x, y, 1).node,
                                      fmt::format("host{}{} mlx5_0", x, y), 1, 0x101b));
    }
  }
  fabric.sort();
  for (unsigned x = 0; x < width; ++x) {
    for (unsigned y = 0; y < height; ++y) {
      fabric.connect(port(hosts, x, y, 1), port(switches, x, y, 5), link);
      if (x + 1 < width || (wraps && width > 2)) {
        fabric.connect(port(switches, x, y, 1), port(switches, (x + 1) % width, y, 2), link);
      }
      if (y + 1 < height || (wraps && height > 2)) {
        fabric.connect(port(switches, x, y, 3), port(switches, x, (y + 1) % height, 4), link);
      }
    }
  }
  blueprint.sm = port(hosts, 0, 0, 1);
  blueprint.spare = port(hosts, 1, 0, 1);
  blueprint.client = port(hosts, width - 1, height - 1, 1);
}

}  // namespace ibconform::lab
