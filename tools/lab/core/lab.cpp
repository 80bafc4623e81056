#include "tools/lab/core/lab.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/interrupt.h"
#include "tools/lab/faults/catalogue.h"
#include "tools/lab/process/preload.h"

namespace ibconform::lab {
namespace {

namespace fs = std::filesystem;

std::string key_text(uint64_t key) { return fmt::format("{:#018x}\n", key); }

}  // namespace

Lab::Lab(Blueprint blueprint, const LabOptions& options)
    : blueprint_(std::move(blueprint)),
      options_(options),
      opensm_(find_opensm(options.opensm)),
      folder_(options.keep) {
  hide_real_adapters();
  add_faults(blueprint_, options.faults);
  set_faults(blueprint_.faults);
  install_programs();
  if (options.log_requests) write_file(folder_ / "sa-requests.log", "");
  if (!blueprint_.partitions.empty())
    write_file(folder_ / "partitions.conf", blueprint_.partitions);
  if (!blueprint_.qos_policy.empty())
    write_file(folder_ / "qos-policy.conf", blueprint_.qos_policy);
  for (const auto& [name, content] : blueprint_.files) {
    create_directories((folder_ / name).parent_path());
    write_file(folder_ / name, content);
  }
  if (!blueprint_.sa_database.empty()) {
    write_file(folder_ / "sa-database", blueprint_.sa_database);
    blueprint_.settings.try_emplace("sa_db_file", "sa-database");
  }
  if (blueprint_.spare && !options_.stock) {
    write_file(folder_ / "spare", key_text(raw(blueprint_.fabric.at(*blueprint_.spare).guid)));
  }
  ibsim_.emplace(blueprint_.fabric, folder_.path());
  if (options_.stock) {
    blueprint_.standbys.clear();
    // Stock ibsim stalls when more SMPs are in flight than a socket holds.
    blueprint_.settings = overlaid(blueprint_.settings, {{"max_wire_smps", "4"}, {"m_key", "0"}});
  } else {
    server_.emplace(blueprint_.fabric, folder_.path(), ibsim_->socket_name(),
                    options.flow_control || blueprint_.flow_control);
    hosts_.emplace(*server_, blueprint_, options.idle_hosts);
  }
  MadServer* const server = server_ ? &*server_ : nullptr;
  managers_.emplace_back(
      SmSetup{"sm", blueprint_.sm, opensm_, blueprint_.settings, blueprint_.site}, folder_.path(),
      server);
  blueprint_.standbys = standbys_to_run(blueprint_);
  for (const Standby& standby : blueprint_.standbys) {
    const size_t number = managers_.size();
    const std::string name = number == 1 ? "standby" : fmt::format("standby{}", number);
    managers_.emplace_back(
        SmSetup{name, standby.port, opensm_, blueprint_.settings, blueprint_.site}, folder_.path(),
        server);
  }
  for (SubnetManager& sm : managers_) sm.setup.patience = options.patience;
  if (!server_) return;
  server_->with_layer([this](MadLayer& layer) {
    layer.on_sweep = [this](PortAddress port) {
      for (SubnetManager& sm : managers_) sm.note_sweep(port);
    };
  });
}

// An SM that outlived the server would fill its log with errors.
Lab::~Lab() {
  for (SubnetManager& sm : managers_) sm.stop();
}

void Lab::install_programs() {
  const Path bin = folder_ / "bin";
  create_directory(bin);
  create_symlink(own_program(), bin / "ibconform");
  if (!options_.stock) create_symlink(find_shim(), bin / shim_name);
  if (!opensm_.library_path.empty()) fs::create_symlink(opensm_.library_path, bin / "opensm-lib");
  const Path osmtest = opensm_.program.parent_path() / "osmtest";
  if (!exists(osmtest)) return;
  create_directory(bin / "stock");
  create_symlink(osmtest, bin / "stock/osmtest");
  write_file(bin / "osmtest",
             "#!/bin/sh\n"
             "export LD_LIBRARY_PATH=\"${0%/*}/opensm-lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"\n"
             "exec \"${0%/*}/stock/osmtest\" \"$@\"\n");
  permissions(bin / "osmtest", fs::perms::owner_all);
}

Launch Lab::launch_at(PortAddress port, const std::vector<std::string>& command) const {
  const Path bin = folder_ / "bin";
  Launch launch{.arguments = command,
                .environment = {{folder_variable, folder_.path()},
                                {"PATH", extended("PATH", bin, true) + ":/usr/sbin"}}};
  if (options_.stock) {
    launch.arguments.insert(launch.arguments.begin(), "ibsim-run");
    launch.environment["IBSIM_SOCKNAME"] = ibsim_->socket_name();
    launch.environment["SIM_HOST"] = ibsim_id(blueprint_.fabric, port);
  } else {
    launch.environment["LD_PRELOAD"] = extended("LD_PRELOAD", bin / shim_name, false);
    launch.environment[host_variable] = exact_name(port);
  }
  return launch;
}

SubnetManager* Lab::master() {
  auto first = std::ranges::find_if(
      managers_, [](SubnetManager& sm) { return sm.phase() >= SmPhase::sweeping; });
  if (first == managers_.end()) first = std::ranges::find_if(managers_, &SubnetManager::started);
  return first == managers_.end() ? nullptr : &*first;
}

SubnetManager& Lab::sm_named(const std::string& node) {
  if (node.empty()) {
    if (master() == nullptr) throw UsageError("no SM is running");
    return *master();
  }
  const Named named = find_named(fabric(), node);
  for (SubnetManager& sm : managers_) {
    const PortAddress port = sm.setup.port;
    if (port.node == named.node && named.port.value_or(port.port) == port.port) return sm;
  }
  throw UsageError(fmt::format("the lab has no SM at '{}'", node));
}

void Lab::publish_master() {
  if (master() != nullptr)
    return write_file(folder_ / "sm.pid", fmt::format("{}\n", master()->pid()));
  fs::remove(folder_ / "sm.pid");
}

void Lab::remove_cable(PortAddress port) {
  ibsim_->unlink(fabric(), port);
  server_->disconnect(port);
}

void Lab::add_cable(PortAddress one, PortAddress other, LinkMode link) {
  server_->connect(one, other, link);
  ibsim_->link(fabric(), one, other);
}

void Lab::set_faults(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) {
    faults::validate(name);
    text += name + '\n';
  }
  write_file(folder_ / "faults", text);
}

std::vector<SmpWrite> Lab::sweep_again() {
  const auto writes = std::make_shared<std::vector<SmpWrite>>();
  server_->with_layer([&](MadLayer& layer) {
    layer.on_set = [writes](PortAddress to, Packet& smp) {
      writes->push_back({to.node, smp.attribute(), smp.modifier()});
    };
  });
  master()->sweep_again();
  server_->with_layer([](MadLayer& layer) { layer.on_set = nullptr; });
  hosts().settle(master()->pid());
  return *writes;
}

std::string Lab::host_named(const std::string& name) const {
  const Named named = find_named(fabric(), name);
  return named.port ? exact_name(find_host(fabric(), name)) : to_text(named.node);
}

void Lab::start(const SmOptions& this_once) {
  SubnetManager& first = managers_.front();
  write_file(folder_ / "smkey", key_text(first.setup.settings.number("sa_key")));
  write_file(folder_ / "mkey", key_text(first.setup.settings.number("m_key")));
  first.setup.priority.reset();
  first.start(launch_at(first.setup.port, {}), this_once);
  publish_master();
  if (options_.stock) return await_stock_sm();
  first.await_start(SmPhase::up);
  publish_master();  // If the program is a script, the SM's own process is known only now.
  const uint8_t half = first.setup.settings.number("sm_priority") / 2;
  for (size_t rank = 1; rank < managers_.size(); ++rank) {
    managers_[rank].setup.priority = blueprint_.standbys[rank - 1].priority.value_or(half);
    managers_[rank].start(launch_at(managers_[rank].setup.port, {}), this_once);
  }
  for (size_t rank = 1; rank < managers_.size(); ++rank) {
    managers_[rank].await_start(SmPhase::standby);
  }
  // Only after another sweep does the master list the standbys in their final state.
  if (managers_.size() > 1) first.sweep_again();
  hosts().settle(first.pid());
}

// No packet passes through the lab here, so only ibsim can tell.
void Lab::await_stock_sm() {
  SubnetManager& sm = managers_.front();
  wait_until("the SM to bring the subnet up", sm.setup.patience, [&] {
    sm.require_alive();
    return is_asleep(sm.pid()) && ibsim_->has_served(fabric(), sm.setup.port) &&
           is_asleep(sm.pid());
  });
}

std::optional<std::string> Lab::try_to_start(const SmOptions& this_once) {
  return trouble_in([&] { start(this_once); });
}

void Lab::enter(PortAddress host) const {
  setenv(folder_variable, folder_.path().c_str(), 1);
  setenv(host_variable, exact_name(host).c_str(), 1);
  unsetenv(split_variable);
}

Launch Lab::launch_of(const std::vector<std::string>& command, const std::string& named_as) const {
  Launch launch = launch_at(blueprint_.client, command);
  if (!named_as.empty() && !options_.stock)
    launch.environment[host_variable] = host_named(named_as);
  launch.environment[split_variable] = options_.split_adapter ? "yes" : "";
  return launch;
}

}  // namespace ibconform::lab
