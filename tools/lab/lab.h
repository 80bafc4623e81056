// A simulated fabric under a real OpenSM. Build one only inside supervise().
#pragma once

#include "tools/lab/lab_options.h"
#include "tools/lab/model/blueprint.h"
#include "tools/lab/network/ibsim.h"
#include "tools/lab/network/mad_server.h"
#include "tools/lab/process/folder.h"
#include "tools/lab/sm/subnet_manager.h"

namespace ibconform::lab {

class Lab {
 public:
  // Returns once the subnet is up.
  Lab(Blueprint blueprint, const LabOptions& options);

  const Folder& folder() const { return folder_; }
  // Call it before any command: what OpenSM had against its configuration as it started.
  std::vector<std::string> complaints() const { return master_->complaints(); }
  // Runs a command at the client's host, serving lab-control meanwhile, and returns its status.
  int run(const std::vector<std::string>& command, int output = -1);

 private:
  using Words = std::vector<std::string>;
  struct Cable {
    PortRef peer;
    topology::Link link;
  };

  void install_programs();
  void set_faults(const Words& names);
  Launch launch_at(PortRef port, const Words& command) const;
  void start_managers(const SmSettings& settings);
  void replace(std::unique_ptr<SubnetManager>& slot, std::unique_ptr<SubnetManager> manager);
  void note_sweep(PortRef port);

  // In actions.cpp.
  void serve_control();
  std::string perform(const Words& words, bool wait);
  void change_fabric(const Words& words);
  std::vector<PortRef> sockets_named(const std::string& name) const;
  void remove_cable(PortRef port);
  void add_cable(PortRef one, PortRef other, topology::Link link);
  void unplug(const std::string& name);
  void plug(const std::string& name);
  void link(const std::string& from, const std::string& to);
  void slow(const std::string& name, const std::string& speed);
  void restart_sm(const std::string& config, bool reassign_lids);
  void stop_sm(bool wait);

  Blueprint blueprint_;
  bool stock_;
  bool split_adapter_;
  OpensmInstall opensm_;
  Folder folder_;
  std::optional<Ibsim> ibsim_;
  std::mutex managers_mutex_;  // Guards the two pointers against the server's thread.
  std::unique_ptr<SubnetManager> master_;
  std::unique_ptr<SubnetManager> standby_;
  std::optional<MadServer> server_;
  Descriptor control_;
  std::map<PortRef, Cable> unplugged_;
};

}  // namespace ibconform::lab
