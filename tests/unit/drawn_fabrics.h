// Fat trees, rail-optimised fabrics, tori and dragonflies, of sizes that a seed draws.
#pragma once

#include <fmt/format.h>

#include <random>

#include "harness/inventory/inventory.h"

namespace ibconform {

class DrawnFabric {
 public:
  Inventory inventory;
  std::vector<PortAddress> trunks;  // The lower end of each cable between switches.
  std::vector<Guid> leaves;

  explicit DrawnFabric(unsigned seed = 1) : random_(seed) {}

  size_t between(size_t least, size_t most) { return least + random_() % (most - least + 1); }

  Guid add(NodeType type, const std::string& description) {
    inventory.nodes.push_back(
        {.guid = Guid{inventory.nodes.size() + 1}, .type = type, .description = description});
    return inventory.nodes.back().guid;
  }

  std::vector<Guid> add_switches(const char* role, size_t count) {
    std::vector<Guid> added;
    while (added.size() < count)
      added.push_back(
          add(NodeType::switch_node, fmt::format("{}{}", role, inventory.nodes.size())));
    return added;
  }

  PortAddress link(Guid one, Guid other) {
    const PortAddress near = new_port(one);
    inventory.connect(near, new_port(other), {Width::x4, Speed::hdr});
    if (node(one).is_switch()) trunks.push_back(near);
    return near;
  }

  void link_all(const std::vector<Guid>& lower, const std::vector<Guid>& upper, size_t cables = 1) {
    for (const Guid below : lower) {
      for (size_t count = 0; count < upper.size() * cables; ++count)
        link(below, upper[count / cables]);
    }
  }

  // With an adapter on each of these leaves.
  void add_host(const std::string& name, const std::vector<Guid>& on) {
    for (size_t rail = 0; rail < on.size(); ++rail)
      link(add(NodeType::adapter, fmt::format("{} mlx5_{}", name, rail)), on[rail]);
  }

  void add_hosts(const char* family, size_t count, const std::vector<Guid>& on) {
    for (; count > 0; --count) add_host(fmt::format("{}{}", family, ++hosts_), on);
  }

  void cut(PortAddress near) {
    for (const PortAddress end : {*inventory.at(near).peer, near})
      inventory.at(end) = {.number = end.port, .state = PortState::down};
  }

  void swap_cables(PortAddress one, PortAddress other) {
    const PortAddress far = *inventory.at(one).peer;
    inventory.connect(one, *inventory.at(other).peer, {Width::x4, Speed::hdr});
    inventory.connect(other, far, {Width::x4, Speed::hdr});
  }

  RecordedNode& node(Guid guid) { return inventory.nodes.at(raw(guid) - 1); }
  PortAddress port_of(const std::string& description) const {
    return {std::ranges::find(inventory.nodes, description, &RecordedNode::description)->guid, 1};
  }

  // The leaves are unevenly filled, one is empty, and a spine has a host of its own.
  void two_tiers() {
    const auto spines = add_switches("spine", between(2, 6));
    leaves = add_switches("leaf", between(3, 12));
    link_all(leaves, spines, between(1, 3));
    for (const Guid leaf : std::span(leaves).subspan(1)) add_hosts("cn", between(2, 16), {leaf});
    add_host("ufm", {spines[0]});
  }

  void three_tiers() {
    const size_t width = between(2, 4);
    const auto cores = add_switches("core", width * width);
    for (size_t pods = between(3, 5); pods > 0; --pods) {
      const auto spines = add_switches("spine", width);
      const auto pod = add_switches("leaf", between(2, 4));
      link_all(pod, spines);
      for (size_t core = 0; core < cores.size(); ++core) link(spines[core / width], cores[core]);
      for (const Guid leaf : pod) add_hosts("cn", between(3, 8), {leaf});
    }
    add_host("ufm", {cores[0]});
  }

  // Returns the number of rails. The storage hosts have the same devices, on any leaves.
  size_t rail_optimised() {
    const size_t rails = 1U << between(1, 3);
    for (size_t units = between(1, 4); units > 0; --units) {
      const auto unit = add_switches("leaf", rails);
      add_hosts("gpu", between(4, 9), unit);
      leaves.insert(leaves.end(), unit.begin(), unit.end());
    }
    link_all(leaves, add_switches("spine", between(2, 4)), 2);
    add_hosts("oss", 2, {leaves[1], leaves[0]});
    add_hosts("login", 2, {leaves[0]});
    return rails;
  }

  // With hosts on every switch, or on only some. Without `wraps` it is a mesh.
  void torus(bool wraps = true) {
    const size_t width = between(3, 12);
    const size_t stride = wraps ? between(1, 3) : 1;
    leaves = add_switches("sw", width * between(3, 12));
    for (size_t at = 0; at < leaves.size(); ++at) {
      if (wraps || (at + 1) % width != 0)
        link(leaves[at], leaves[at - at % width + (at + 1) % width]);
      if (wraps || at + width < leaves.size())
        link(leaves[at], leaves[(at + width) % leaves.size()]);
      if (at % stride == 0) add_hosts("cn", 2, {leaves[at]});
    }
  }

  // Each two groups have one cable. With `plus`, a group is a tree, whose spines have those.
  void dragonfly(bool plus = false) {
    const size_t size = between(3, 4);
    std::vector<std::vector<Guid>> groups(size * between(1, 2) + 1);
    for (std::vector<Guid>& group : groups) {
      group = add_switches("sw", size);
      const std::vector<Guid> bottom = plus ? add_switches("leaf", size) : group;
      for (size_t at = 0; at < size; ++at) {
        link_all({bottom[at]}, plus ? group : std::vector(group.begin(), group.begin() + at));
        add_hosts("cn", between(2, 4), {bottom[at]});
      }
    }
    for (size_t one = 0; one < groups.size(); ++one) {
      for (size_t other = 0; other < one; ++other)
        link(groups[one][other % size], groups[other][(one - 1) % size]);
    }
  }

 private:
  PortAddress new_port(Guid guid) {
    RecordedPort& port = node(guid).add_port(node(guid).ports.size() + 1);
    port.state = PortState::active;
    port.mtu = Mtu::bytes_4096;
    port.settings = Settings<PortInfoRecord>::of({});
    return {guid, port.number};
  }

  std::mt19937 random_;
  size_t hosts_ = 0;
};

}  // namespace ibconform
