// A simulated fabric under a real SM. Build one only inside supervise().
#pragma once

#include <deque>

#include "harness/lab/access.h"
#include "tools/lab/core/lab_options.h"
#include "tools/lab/hosts/hosts.h"
#include "tools/lab/model/blueprint.h"
#include "tools/lab/network/ibsim.h"
#include "tools/lab/network/mad_server.h"
#include "tools/lab/process/folder.h"
#include "tools/lab/sm/subnet_manager.h"

namespace ibconform::lab {

class Lab {
 public:
  Lab(Blueprint blueprint, const LabOptions& options);
  ~Lab();

  // Starts the SMs, and returns once the subnet is up and the hosts have joined their groups.
  // `this_once` goes on top of their options.
  void start(const SmOptions& this_once = {});
  // Returns why the subnet does not come up.
  std::optional<std::string> try_to_start(const SmOptions& this_once = {});

  const Blueprint& blueprint() const { return blueprint_; }
  bool is_stock() const { return options_.stock; }
  const Folder& folder() const { return folder_; }
  const SubnetManager& first_sm() const { return managers_.front(); }
  std::deque<SubnetManager>& managers() { return managers_; }
  const std::deque<SubnetManager>& managers() const { return managers_; }
  // The SM that is master, or else the first that is running; null if none is.
  SubnetManager* master();
  // The SM at that node, or the master for an empty name. Throws UsageError.
  SubnetManager& sm_named(const std::string& node);
  // The hardware, as it is cabled now; and what one of its ports holds.
  const Inventory& fabric() const { return server_ ? server_->fabric() : blueprint_.fabric; }
  PortStatus status(PortAddress port) { return server_->status(port); }
  // A lab on stock ibsim has none.
  Hosts& hosts() { return hosts_.value(); }

  // What events are made of. None waits for the SMs. Change cables and power through a Wiring.
  void remove_cable(PortAddress port);
  void add_cable(PortAddress one, PortAddress other, LinkMode link);
  MadServer& network() { return server_.value(); }
  // No SM sees any part of the changes that are made while SMPs are held.
  void hold_smps(bool hold) {
    server_->with_layer([&](MadLayer& layer) { layer.hold_smps(hold); });
  }
  // Changes or reads the troubles that are not yet over.
  void with_troubles(const std::function<void(std::vector<SmpTrouble>&)>& action) {
    server_->with_layer([&](MadLayer& layer) { action(layer.troubles); });
  }
  SmTraffic sm_traffic() {
    SmTraffic traffic;
    server_->with_layer([&](const MadLayer& layer) { traffic = layer.traffic; });
    return traffic;
  }
  void start_sm(SubnetManager& sm) { sm.start(launch_at(sm.setup.port, {}), {}); }
  void set_faults(const std::vector<std::string>& names);
  // Tells programs in the lab which process is the master now.
  void publish_master();

  // Has the master read its files and sweep, and returns what it set meanwhile.
  std::vector<SmpWrite> sweep_again();
  // The exact name of a host. Without a port in it, programs there see all its ports.
  std::string host_named(const std::string& name) const;
  // A command at the client's host, which sees all its ports if the user has named it without one.
  Launch launch_of(const std::vector<std::string>& command, const std::string& named_as) const;
  // The ports that this process opens from now on are at this host. It needs preload_shim().
  void enter(PortAddress host) const;

 private:
  void install_programs();
  void await_stock_sm();
  Launch launch_at(PortAddress port, const std::vector<std::string>& command) const;

  Blueprint blueprint_;
  LabOptions options_;
  OpensmInstall opensm_;
  Folder folder_;
  std::optional<Ibsim> ibsim_;
  std::deque<SubnetManager> managers_;  // By rank. The server's thread reads the list too.
  std::optional<MadServer> server_;
  std::optional<Hosts> hosts_;
};

}  // namespace ibconform::lab
