// A simulated fabric under a real OpenSM. Build one only inside supervise().
#pragma once

#include <deque>

#include "harness/lab/access.h"
#include "tools/lab/control/events.h"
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
  void start() { start_managers({}); }

  const Blueprint& blueprint() const { return blueprint_; }
  const Folder& folder() const { return folder_; }
  const SubnetManager& first_sm() const { return managers_.front(); }
  std::deque<SubnetManager>& managers() { return managers_; }
  const std::deque<SubnetManager>& managers() const { return managers_; }
  // The SM that is master, or else the first that is running; null if none is.
  SubnetManager* master();
  // The SM at that node, or the master for an empty name. Throws UsageError.
  SubnetManager& sm_named(const std::string& node);
  // The hardware, as it is cabled now; and what one of its ports holds.
  const Inventory& fabric() const { return server_->fabric(); }
  PortStatus status(PortAddress port) { return server_->status(port); }
  // A lab on stock ibsim has none.
  Hosts& hosts() { return hosts_.value(); }
  // With `wait`, returns once the master has taken the change in.
  void apply(const Event& event, bool wait = true);
  // What events are made of. None waits for the SMs.
  void remove_cable(PortAddress port);
  void add_cable(PortAddress one, PortAddress other, LinkMode link);
  void misdirect(PortAddress port) { server_->misdirect(port); }
  void relabel(Guid node, const std::string& description, Guid system) {
    server_->relabel(node, description, system);
  }
  void announce(PortAddress port, uint16_t trap) { server_->announce(port, trap); }
  void erase(Guid node) { server_->erase(node); }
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
  void hand_over(SubnetManager& from, SubnetManager& to);

  // Has the master read its files and sweep, and returns what it set meanwhile.
  std::vector<SmpWrite> sweep_again();
  // The exact name of a host. Without a port in it, programs there see all its ports.
  std::string host_named(const std::string& name) const;
  // Runs a command at the client's host, serving lab-control meanwhile, and returns its status.
  // If the user has named that host without a port, the command sees all its ports.
  int run(const std::vector<std::string>& command, const std::string& named_as);
  // Serves one call of control() by another thread, if it comes in this time.
  void serve_for(std::chrono::milliseconds most);
  // The ports that this process opens from now on are at this host. It needs preload_shim().
  void enter(PortAddress host) const;

 private:
  using Words = std::vector<std::string>;
  struct Cable {
    PortAddress peer;
    LinkMode link;
  };

  // What follows an event: a sweep by itself, a sweep once the master is told to, or an election.
  enum class Sequel { none, trap, reread, election };

  void install_programs();
  Launch launch_at(PortAddress port, const Words& command) const;
  void start_managers(const SmSettings& this_once);
  void publish_master();

  // In events.cpp.
  Sequel perform(const Unplug& event);
  Sequel perform(const Plug& event);
  Sequel perform(const Recable& event);
  Sequel perform(const ChangeSpeed& event);
  Sequel perform(const SetPartitions& event);
  Sequel perform(const RestartSms& event);
  Sequel perform(const StopSm& event);
  Sequel perform(const StartSm& event);
  Sequel perform(const HandOver& event);
  Sequel perform(const SetFaults& event);
  std::vector<PortAddress> sockets_named(const std::string& name) const;
  void await_election();

  Blueprint blueprint_;
  LabOptions options_;
  OpensmInstall opensm_;
  Folder folder_;
  std::optional<Ibsim> ibsim_;
  std::deque<SubnetManager> managers_;  // By rank. The server's thread reads the list too.
  std::optional<MadServer> server_;
  std::optional<Hosts> hosts_;
  Descriptor control_;
  std::map<PortAddress, Cable> unplugged_;
};

}  // namespace ibconform::lab
