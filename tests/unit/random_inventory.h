// Small random fabrics for property tests. A seed gives the same fabric everywhere.
#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "harness/inventory/inventory.h"

namespace ibconform {

// Two spines, and leaves with two or more hosts each. Some hosts have a second port on another
// leaf. The first host records, and runs the master SM. Every switch has a free port.
class RandomFabric {
 public:
  Inventory inventory{.origin = "random"};
  std::vector<Guid> spines;
  std::vector<Guid> leaves;
  std::vector<Guid> hosts;

  explicit RandomFabric(unsigned seed) : random_(seed) {
    spines = {add_node(NodeType::switch_node), add_node(NodeType::switch_node)};
    for (size_t count = 2 + below(3); leaves.size() < count;) {
      leaves.push_back(add_node(NodeType::switch_node));
      for (const Guid spine : spines) link(free_port(leaves.back()), free_port(spine));
      for (size_t left = 2 + below(2); left > 0; --left) {
        hosts.push_back(add_node(NodeType::adapter));
        link({hosts.back(), 1}, free_port(leaves.back()));
        if (leaves.size() > 1 && below(3) == 0) link({hosts.back(), 2}, free_port(leaves[0]));
      }
    }
    describe_subnet();
  }

  size_t below(size_t count) { return random_() % count; }
  Guid new_guid() { return Guid{(uint64_t{random_()} << 32) | ++guids_}; }
  Guid other_host() { return hosts[1 + below(hosts.size() - 1)]; }
  Guid other_leaf() { return leaves[1 + below(leaves.size() - 1)]; }

  RecordedNode& node(Guid guid) { return const_cast<RecordedNode&>(*inventory.node(guid)); }
  RecordedPort& port(PortAddress at) { return const_cast<RecordedPort&>(*inventory.port(at)); }

  PortAddress free_port(Guid guid) {
    uint8_t number = 1;
    while (port({guid, number}).peer) ++number;
    return {guid, number};
  }

  void link(PortAddress one, PortAddress other) {
    const Speed speed = below(2) == 0 ? Speed::edr : Speed::hdr;
    for (const auto& [near, far] : {std::pair{one, other}, std::pair{other, one}}) {
      if (!inventory.port(near)) node(near.node).ports.push_back(end_port(near.port));
      inventory.sort();
      RecordedPort& end = port(near);
      end.peer = far;
      end.state = PortState::active;
      end.width = Width::x4;
      end.speed = speed;
    }
  }

  // An adapter's port is recorded only while it has a cable, and so is the adapter.
  void unplug(PortAddress one) {
    for (const PortAddress end : {one, *port(one).peer}) {
      port(end) = {.number = end.port, .state = PortState::down};
      if (node(end.node).is_switch()) continue;
      std::erase_if(node(end.node).ports, [](const RecordedPort& each) { return !each.peer; });
    }
    std::erase_if(inventory.nodes, [](const RecordedNode& each) { return each.ports.empty(); });
  }

  void remove(Guid guid) {
    for (const RecordedPort& end : std::vector(node(guid).ports)) {
      if (end.peer) unplug({guid, end.number});
    }
    std::erase_if(inventory.nodes, [&](const RecordedNode& each) { return each.guid == guid; });
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  static constexpr uint8_t switch_ports = 16;

  PathParameters parameters(PKey key) {
    return {key, static_cast<uint8_t>(below(8)), Mtu::bytes_2048, *rate_of_gbps(100), 18};
  }

  RecordedPort end_port(uint8_t number) {
    RecordedPort end{.number = number, .state = PortState::active, .mtu = Mtu::bytes_4096};
    end.settings.set(PortInfoRecord::hoq_life, below(16));
    end.qos = {"0,1,2,3", "0:" + std::to_string(below(256)), ""};
    end.guid = new_guid();
    end.lid = lid_ = lid_ + static_cast<unsigned>(1 + below(9));
    end.pkeys = {default_pkey, below(2) == 0 ? PKey{0x8010} : PKey{0x0020}};
    end.path = parameters(default_pkey);
    return end;
  }

  // Any host can give itself any name.
  std::string name() {
    std::string text = "node" + std::to_string(inventory.nodes.size()) + ' ';
    for (size_t left = below(8); left > 0; --left) text += static_cast<char>(1 + below(255));
    return text;
  }

  Guid add_node(NodeType type) {
    const Guid guid = new_guid();
    RecordedNode made{.guid = guid, .type = type, .description = name(), .system_guid = guid};
    made.port_count = made.is_switch() ? switch_ports : 2;
    made.settings.set(NodeRecord::vendor_id, below(0x1000));
    if (made.is_switch()) {
      made.switch_settings.set(SwitchInfoRecord::life_time_value, below(20));
      made.ports = {end_port(0)};
      for (uint8_t number = 1; number <= switch_ports; ++number) {
        made.ports.push_back({.number = number, .state = PortState::down});
      }
    }
    inventory.nodes.push_back(std::move(made));
    inventory.sort();
    return guid;
  }

  void describe_subnet() {
    const RecordedPort& own = port({hosts[0], 1});
    inventory.recorded_by = {own.guid, true, *own.pkeys};
    inventory.subnet_prefix = link_local_prefix + below(4);
    inventory.sa = {static_cast<uint16_t>(below(0x10000)), static_cast<uint32_t>(below(0x10000))};
    inventory.sms = {{own.guid, 14, SmState::master},
                     {port({spines[0], 0}).guid, 1, SmState::standby}};
    inventory.groups.emplace();
    for (const PKey key : *own.pkeys) {
      inventory.groups->push_back({.mgid = ipoib_broadcast_gid(as_full_member(key)),
                                   .configured = true,
                                   .parameters = parameters(as_full_member(key)),
                                   .qkey = 0xb1b});
    }
    inventory.has_paths = true;
    inventory.sort();
  }

  std::mt19937 random_;
  uint32_t guids_ = 0;
  Lid lid_{};
};

}  // namespace ibconform
