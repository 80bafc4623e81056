#include "tools/lab/lab.h"

#include <fmt/core.h>
#include <poll.h>

#include <csignal>

#include "tools/lab/faults/catalogue.h"
#include "tools/lab/process/isolation.h"

namespace ibconform::lab {
namespace {

namespace fs = std::filesystem;

constexpr const char* shim_name = "libibconform-lab.so";
// How long a command that is told to stop has to undo its writes.
constexpr auto grace = std::chrono::seconds(15);

Path find_shim() {
  const Path folder = own_program().parent_path();
  for (const Path& shim : {folder / shim_name, folder / "../lib/ibconform" / shim_name}) {
    if (exists(shim)) return canonical(shim);
  }
  throw CouldNotTest(fmt::format("the lab will not start without its preload library, {}",
                                 (folder / shim_name).string()));
}

// A list such as PATH, with `entry` first or last.
std::string extended(const char* variable, const std::string& entry, bool first) {
  const char* list = std::getenv(variable);
  if (list == nullptr || *list == '\0') return entry;
  return first ? entry + ':' + list : list + (':' + entry);
}

std::string key_text(uint64_t key) { return fmt::format("{:#018x}\n", key); }

}  // namespace

Lab::Lab(Blueprint blueprint, const LabOptions& options)
    : blueprint_(std::move(blueprint)),
      stock_(options.stock),
      split_adapter_(options.split_adapter),
      opensm_(find_opensm(options.opensm)),
      folder_(options.keep) {
  hide_real_adapters();
  add_faults(blueprint_, options.faults);
  set_faults(blueprint_.faults);
  install_programs();
  if (options.log_requests) write_file(folder_ / "sa-requests.log", "");
  if (!blueprint_.partitions.empty())
    write_file(folder_ / "partitions.conf", blueprint_.partitions);
  if (!blueprint_.sa_database.empty()) {
    write_file(folder_ / "sa-database", blueprint_.sa_database);
    blueprint_.settings.try_emplace("sa_db_file", "sa-database");
  }
  if (blueprint_.spare && !stock_) {
    write_file(folder_ / "spare", key_text(blueprint_.fabric.at(*blueprint_.spare).guid));
  }
  control_ = listen_at(folder_.path(), control_socket);
  ibsim_.emplace(blueprint_.fabric, folder_.path());
  if (stock_) {
    blueprint_.standby.reset();
    // Stock ibsim stalls when more SMPs are in flight than a socket holds.
    blueprint_.settings = overlaid(blueprint_.settings, {{"max_wire_smps", "4"}, {"m_key", "0"}});
  } else {
    server_.emplace(blueprint_.fabric, folder_.path(), ibsim_->socket_name(),
                    options.flow_control || blueprint_.flow_control);
    server_->watch_sweeps([this](PortRef port) { note_sweep(port); });
  }
  start_managers(blueprint_.settings);
}

void Lab::install_programs() {
  const Path bin = folder_ / "bin";
  create_directory(bin);
  create_symlink(own_program(), bin / "ibconform");
  if (!stock_) create_symlink(find_shim(), bin / shim_name);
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

void Lab::set_faults(const Words& names) {
  std::string text;
  for (const std::string& name : names) {
    faults::validate(name);
    text += name + '\n';
  }
  write_file(folder_ / "faults", text);
}

Launch Lab::launch_at(PortRef port, const Words& command) const {
  const Path bin = folder_ / "bin";
  Launch launch{.arguments = command,
                .environment = {{folder_variable, folder_.path()},
                                {"PATH", extended("PATH", bin, true) + ":/usr/sbin"}}};
  if (stock_) {
    launch.arguments.insert(launch.arguments.begin(), "ibsim-run");
    launch.environment["IBSIM_SOCKNAME"] = ibsim_->socket_name();
    launch.environment["SIM_HOST"] = ibsim_id(blueprint_.fabric, port);
  } else {
    launch.environment["LD_PRELOAD"] = extended("LD_PRELOAD", bin / shim_name, false);
    launch.environment[host_variable] = exact_name(blueprint_.fabric, port);
  }
  return launch;
}

void Lab::replace(std::unique_ptr<SubnetManager>& slot, std::unique_ptr<SubnetManager> manager) {
  const std::lock_guard lock(managers_mutex_);
  slot = std::move(manager);
}

void Lab::note_sweep(PortRef port) {
  const std::lock_guard lock(managers_mutex_);
  if (master_ && master_->port() == port) master_->note_sweep();
}

void Lab::start_managers(const SmSettings& settings) {
  const auto start = [&](PortRef port, const std::string& name, const SmSettings& own) {
    Launch launch = launch_at(port, {opensm_.program});
    launch.server_folder = folder_.path();
    launch.environment[sm_variable] = name;
    launch.environment[split_variable] = "";
    launch.environment["LD_LIBRARY_PATH"] =
        extended("LD_LIBRARY_PATH", folder_ / "bin/opensm-lib", true);
    return std::make_unique<SubnetManager>(launch, port, name, own);
  };
  write_file(folder_ / "smkey", key_text(number_in(settings, "sa_key", 1)));
  write_file(folder_ / "mkey", key_text(number_in(settings, "m_key", 0)));
  replace(master_, start(blueprint_.sm, "sm", settings));
  write_file(folder_ / "sm.pid", fmt::format("{}\n", master_->pid()));
  master_->await_log("SUBNET UP");
  if (!blueprint_.standby) return;

  const uint64_t priority = number_in(settings, "sm_priority", 0) / 2;
  replace(standby_, start(*blueprint_.standby, "standby",
                          overlaid(settings, {{"sm_priority", std::to_string(priority)}})));
  standby_->await_log("Entering STANDBY state");
  // Only then does the master list the standby in its final state.
  master_->expect_sweep();
  master_->await_sweep({});
}

int Lab::run(const Words& command, int output) {
  Launch launch = launch_at(blueprint_.client, command);
  launch.environment[split_variable] = split_adapter_ ? "yes" : "";
  launch.output = output;
  Process process(launch);
  std::optional<Clock::time_point> deadline;
  while (!process.exit_status()) {
    pollfd watched[] = {{signal_descriptor(), POLLIN}, {control_.get(), POLLIN}};
    poll(watched, std::size(watched), deadline ? 100 : -1);
    if (const auto request = take_stop_request()) {
      if (!request->reached_command) process.signal(request->signal);
      // A program may well carry on after Ctrl-C, and the lab with it.
      if (request->signal != SIGINT && !deadline) deadline = Clock::now() + grace;
    }
    if (deadline && Clock::now() > *deadline) throw Stopped{SIGTERM};
    if (watched[1].revents != 0) serve_control();
  }
  return *process.exit_status();
}

}  // namespace ibconform::lab
