// What a lab is built from: the hardware, who runs where, and the SM's configuration.
#pragma once

#include <functional>
#include <span>

#include "tools/lab/model/names.h"
#include "tools/lab/model/sm_config.h"

namespace ibconform::lab {

struct Standby {
  PortAddress port;
  std::optional<uint8_t> priority;  // Half the master's, if there is none.
};

struct HostService {
  PortAddress port;
  uint64_t id = 0;
  PKey pkey = default_pkey;
  std::string name;
};

struct HostSubscription {
  PortAddress port;
  uint16_t trap = 0;
};

struct Blueprint {
  std::string summary;
  Inventory fabric;  // As fill_in_hardware() leaves it.
  PortAddress sm;
  PortAddress client;
  std::vector<Standby> standbys;
  std::optional<PortAddress> spare;  // A host that checks may unplug.
  bool flow_control = false;         // As in LabOptions.
  SiteConfig site;                   // The user's options file. `settings` includes what it says.
  SmOptions settings;
  std::string partitions;
  std::string qos_policy;  // Unless the settings name a file.
  // Members, services and subscriptions to start with, as OpenSM dumps them. They fit only the
  // fabric's own partitions.
  std::string sa_database;
  std::vector<HostService> services;  // What hosts register, beside their broadcast groups.
  std::vector<HostSubscription> subscriptions;
  std::vector<PortAddress> without_ipoib;
  std::map<std::string, std::string> files;  // Others for the SM, by their paths in the lab.
  std::vector<std::string> faults;           // Those that the lab starts with.
};

constexpr unsigned max_fat_tree_hosts = 40'000;
constexpr uint8_t arbitration_entries = 8;  // The size of ibsim's VL arbitration tables.

std::vector<std::string> built_in_fabric_names();
Blueprint built_in_fabric(const std::string& name);
// Calls `apply` with the keyword and the rest of each line. Returns false if there is no such file.
bool read_statements(std::span<const EmbeddedFile> files, const std::string& name,
                     const std::function<void(const std::string&, const std::string&)>& apply);
// One line of a built-in fabric. Call fill_in_hardware() after the last.
void apply_statement(Blueprint& result, const std::string& keyword, const std::string& rest);
Blueprint fat_tree(unsigned hosts);
// A host on each switch of a mesh, or of a torus if it wraps.
using GridSize = std::array<unsigned, 3>;
void add_grid(Blueprint& blueprint, GridSize size, bool wraps);
// Runs the SM at the lowest LID's adapter, or at the next if the command has no other place.
// Throws CouldNotTest for a fabric with planes.
Blueprint blueprint_of(Inventory fabric, std::optional<PortAddress> client);

// The ports with a GUID that have a way to `start`, that one included.
std::vector<PortAddress> end_ports_reached_from(const Inventory& fabric, PortAddress start);
// Those that the lab runs: the first four that would not take over from the master.
std::vector<Standby> standbys_to_run(const Blueprint& blueprint);

// If one of the faults gives virtual ports, the adapters from EDR up support them.
void add_faults(Blueprint& blueprint, const std::vector<std::string>& names);
// Makes up what a recording leaves open. Then every node has a name and all its ports, every port
// a link and, but for a blank port 0, an MTU, and every end port a GUID.
void fill_in_hardware(Inventory& fabric);
// That of hosts and switches. NVIDIA's SM can give routers or aggregation nodes a larger one.
uint8_t lmc_of_subnet(const Inventory& fabric);
// A new node by Mellanox, with all its ports.
RecordedNode new_node(NodeType type, Guid guid, std::string name, uint8_t ports,
                      uint16_t device_id);

}  // namespace ibconform::lab
