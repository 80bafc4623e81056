// What a lab is built from: the hardware, who runs where, and the SM's configuration.
#pragma once

#include "tools/lab/model/names.h"
#include "tools/lab/model/sm_config.h"

namespace ibconform::lab {

struct Blueprint {
  std::string summary;
  Topology fabric;  // Every port has a link, and every end port a GUID.
  PortRef sm;
  PortRef client;
  std::optional<PortRef> standby;
  std::optional<PortRef> spare;  // A host that checks may unplug.
  bool flow_control = false;     // As in LabOptions.
  SmSettings settings;
  std::string partitions;
  // Members, services and subscriptions to start with, as OpenSM dumps them. They fit only the
  // fabric's own partitions.
  std::string sa_database;
  std::vector<std::string> faults;  // Those that the lab starts with.
};

constexpr unsigned max_fat_tree_hosts = 40'000;
constexpr uint8_t arbitration_entries = 8;  // The size of ibsim's VL arbitration tables.

std::vector<std::string> built_in_fabric_names();
Blueprint built_in_fabric(const std::string& name);
Blueprint fat_tree(unsigned hosts);
// Runs the command where the topology was discovered, and the SM at the lowest LID's adapter.
Blueprint blueprint_of(Topology fabric);

// The ports with a GUID that have a way to `start`, that one included.
std::vector<PortRef> end_ports_reached_from(const Topology& fabric, PortRef start);
// If one of the faults gives virtual ports, the adapters from EDR up support them.
void add_faults(Blueprint& blueprint, const std::vector<std::string>& names);
// Makes up the GUIDs and speeds that a topology leaves open.
void fill_in_hardware(Topology& fabric);

}  // namespace ibconform::lab
