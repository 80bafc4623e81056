// The lab's end of `ibconform lab-control`.
#include <fmt/core.h>
#include <sys/socket.h>

#include <sstream>

#include "tools/lab/lab.h"

namespace ibconform::lab {

void Lab::serve_control() {
  const Descriptor client(accept4(control_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  const timeval patience{.tv_sec = 10};
  setsockopt(client.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const auto request = read_frame(client.get());
  if (!request) return;
  Words words;
  std::istringstream stream(request->payload);
  for (std::string word; std::getline(stream, word, '\0');) words.push_back(word);
  const auto answer = [&](ExitStatus status, const std::string& text) {
    write_frame(client.get(), Op::answer, static_cast<int32_t>(status), text);
  };
  try {
    answer(ExitStatus::clean, perform(words, request->value != 0));
  } catch (const UsageError& error) {
    answer(ExitStatus::bad_usage, error.what());
  } catch (const std::exception& error) {
    answer(ExitStatus::could_not_test, error.what());
  }
}

std::string Lab::perform(const Words& words, bool wait) {
  if (stock_) throw UsageError("a lab on stock ibsim cannot be changed");
  const std::string& action = words.at(0);
  if (action == "host") {
    const Topology& fabric = server_->fabric();
    const Named named = find_named(fabric, words.at(1));
    return named.port ? exact_name(fabric, find_host(fabric, words.at(1)))
                      : fmt::format("{:#018x}", fabric.nodes[named.node].guid);
  }
  if (action == "fault") {
    set_faults({words.begin() + 1, words.end()});
  } else if (action == "restart-sm") {
    restart_sm(words.at(1), !words.at(2).empty());
  } else if (action == "stop-sm") {
    stop_sm(wait);
  } else {
    change_fabric(words);
    const bool sm_is_cabled =
        master_ && (master_->port().port == 0 || server_->fabric().at(master_->port()).peer);
    if (!sm_is_cabled) return "";
    master_->expect_sweep();
    const bool sends_trap = action != "partitions";
    if (wait) master_->await_sweep(std::chrono::milliseconds(sends_trap ? 100 : 0));
    if (!wait && !sends_trap) master_->prompt_sweep();
  }
  return "";
}

void Lab::change_fabric(const Words& words) {
  const std::string& action = words.at(0);
  if (action == "unplug") return unplug(words.at(1));
  if (action == "plug") return plug(words.at(1));
  if (action == "link") return link(words.at(1), words.at(2));
  if (action == "slow") return slow(words.at(1), words.at(2));
  if (action == "partitions") {
    write_file(folder_ / "sa-database", "");
    return write_file(folder_ / "partitions.conf", words.at(1));
  }
  throw UsageError(fmt::format("the lab has no action '{}'", action));
}

std::vector<PortRef> Lab::sockets_named(const std::string& name) const {
  const Named named = find_named(server_->fabric(), name);
  if (named.port.value_or(0) != 0) return {{named.node, *named.port}};
  std::vector<PortRef> sockets;
  for (unsigned port = 1; port <= server_->fabric().nodes[named.node].port_count(); ++port) {
    sockets.push_back({named.node, static_cast<uint8_t>(port)});
  }
  return sockets;
}

void Lab::remove_cable(PortRef port) {
  const topology::Port& own = server_->fabric().at(port);
  if (!own.peer) return;
  unplugged_[port] = {*own.peer, *own.link};
  unplugged_[*own.peer] = {port, *own.link};
  ibsim_->unlink(server_->fabric(), port);
  server_->disconnect(port);
}

void Lab::add_cable(PortRef one, PortRef other, topology::Link link) {
  server_->connect(one, other, link);
  ibsim_->link(server_->fabric(), one, other);
}

void Lab::unplug(const std::string& name) {
  const Topology& fabric = server_->fabric();
  std::vector<PortRef> sockets = sockets_named(name);
  std::erase_if(sockets, [&](PortRef port) { return !fabric.at(port).peer; });
  if (sockets.empty()) throw UsageError(fmt::format("'{}' has no cable to unplug", name));
  for (const PortRef port : sockets) remove_cable(port);
}

void Lab::plug(const std::string& name) {
  const Topology& fabric = server_->fabric();
  bool plugged = false;
  for (const PortRef port : sockets_named(name)) {
    const auto cable = unplugged_.find(port);
    if (cable == unplugged_.end() || fabric.at(port).peer || fabric.at(cable->second.peer).peer) {
      continue;
    }
    add_cable(port, cable->second.peer, cable->second.link);
    plugged = true;
  }
  if (!plugged) throw UsageError(fmt::format("'{}' has no unplugged cable to put back", name));
}

void Lab::link(const std::string& from, const std::string& to) {
  const Topology& fabric = server_->fabric();
  const PortRef one = find_socket(fabric, from);
  const PortRef other = find_socket(fabric, to);
  if (one == other) throw UsageError("a cable needs two different ports");
  // A cable that moves keeps its speed, and a new adapter takes over that of the old.
  const bool moves = fabric.at(one).peer || unplugged_.contains(one);
  const topology::Link speed = *fabric.at(moves ? one : other).link;
  remove_cable(one);
  remove_cable(other);
  add_cable(one, other, speed);
}

void Lab::slow(const std::string& name, const std::string& speed) {
  const auto link = topology::parse_link(speed);
  if (!link) throw UsageError(fmt::format("'{}' is not a width and speed, such as 1xSDR", speed));
  const PortRef port = find_socket(server_->fabric(), name);
  const auto peer = server_->fabric().at(port).peer;
  if (!peer) throw UsageError(fmt::format("'{}' has no cable", name));
  // A link goes down to change its speed.
  remove_cable(port);
  add_cable(port, *peer, *link);
}

void Lab::restart_sm(const std::string& config, bool reassign_lids) {
  blueprint_.settings = overlaid(blueprint_.settings, parse_sm_config({"", config}).settings);
  replace(standby_, nullptr);
  replace(master_, nullptr);
  SmSettings settings = blueprint_.settings;
  if (reassign_lids) settings["reassign_lids"] = "TRUE";
  start_managers(settings);
}

void Lab::stop_sm(bool wait) {
  if (!master_) throw UsageError("no SM is running");
  replace(master_, nullptr);
  std::filesystem::remove(folder_ / "sm.pid");
  if (!standby_) return;
  replace(master_, std::move(standby_));
  write_file(folder_ / "sm.pid", fmt::format("{}\n", master_->pid()));
  if (wait) master_->await_log("SUBNET UP");
}

}  // namespace ibconform::lab
