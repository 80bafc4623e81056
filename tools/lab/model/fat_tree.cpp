// Generated fat trees, regular enough for OpenSM's ftree engine.
#include <fmt/core.h>

#include <algorithm>

#include "tools/lab/model/blueprint.h"

namespace ibconform::lab {
namespace {

constexpr LinkMode cable{Width::x4, Speed::hdr};

unsigned divide_up(unsigned count, unsigned by) { return (count + by - 1) / by; }

Guid guid_of(size_t node) { return Guid{0x0002c90400000000 + 0x10 * (node + 1)}; }

// Returns the index of the first.
uint32_t add_nodes(Inventory& fabric, NodeType kind, std::string_view role, unsigned count,
                   unsigned ports) {
  const auto first = static_cast<uint32_t>(fabric.nodes.size());
  const bool is_switch = kind == NodeType::switch_node;
  for (unsigned number = 1; number <= count; ++number) {
    const std::string name = is_switch ? fmt::format("{}{:03}", role, number)
                                       : fmt::format("{}{:05} mlx5_0", role, number);
    fabric.nodes.push_back(
        new_node(kind, guid_of(fabric.nodes.size()), name, ports, is_switch ? 0xd2f0 : 0x101b));
  }
  return first;
}

PortAddress port(uint32_t node, unsigned index) {
  return {guid_of(node), static_cast<uint8_t>(index + 1)};
}

}  // namespace

Blueprint fat_tree(unsigned hosts) {
  // Up to 648 hosts, 36-port switches without blocking; then 64-port switches, three to one.
  const bool small = hosts <= 648;
  const unsigned radix = small ? 36 : 64;
  const unsigned down = small ? 18 : 48;
  const unsigned leaves_needed = std::max(2U, divide_up(hosts, down));
  const unsigned pods = leaves_needed <= radix ? 1 : divide_up(leaves_needed, down);
  const unsigned pod_leaves = divide_up(leaves_needed, pods);
  const unsigned leaves = pods * pod_leaves;
  const unsigned up = std::min(radix - down, divide_up(hosts, leaves));

  Inventory fabric;
  add_nodes(fabric, NodeType::adapter, "host", hosts, 1);
  const uint32_t leaf = add_nodes(fabric, NodeType::switch_node, "leaf", leaves, radix);
  const uint32_t spine = add_nodes(fabric, NodeType::switch_node, "spine", pods * up, radix);
  const uint32_t core =
      add_nodes(fabric, NodeType::switch_node, "core", pods > 1 ? up * up : 0, radix);
  for (unsigned each = 0, host = 0; each < leaves; ++each) {
    for (unsigned slot = 0; host < (each + 1) * hosts / leaves; ++slot) {
      fabric.connect(port(host++, 0), port(leaf + each, slot), cable);
    }
    for (unsigned way = 0; way < up; ++way) {
      fabric.connect(port(leaf + each, down + way),
                     port(spine + each / pod_leaves * up + way, each % pod_leaves), cable);
    }
  }
  for (unsigned each = 0; pods > 1 && each < pods * up; ++each) {
    for (unsigned way = 0; way < up; ++way) {
      fabric.connect(port(spine + each, down + way), port(core + each % up * up + way, each / up),
                     cable);
    }
  }
  fill_in_hardware(fabric);
  return {.fabric = std::move(fabric),
          .sm = port(0, 0),
          .client = port(hosts - 1, 0),
          .spare = hosts > 2 ? std::optional(port(1, 0)) : std::nullopt};
}

}  // namespace ibconform::lab
