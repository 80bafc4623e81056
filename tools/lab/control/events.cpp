// What each event does to the lab.
#include <fmt/core.h>

#include "tools/lab/core/lab.h"
#include "tools/lab/events/settling.h"
#include "tools/lab/faults/catalogue.h"

namespace ibconform::lab {

void Lab::apply(const Event& event, bool wait) {
  if (options_.stock) throw UsageError("a lab on stock ibsim cannot be changed");
  const Sequel sequel = std::visit([this](const auto& each) { return perform(each); }, event);
  SubnetManager* sm = master();
  if (sequel == Sequel::none || sm == nullptr) return;
  if (sequel == Sequel::election) {
    if (wait) await_election();
    return;
  }
  if (sm->setup.port.port != 0 && !server_->fabric().at(sm->setup.port).peer) return;
  sm->expect_sweep();
  if (wait) sm->await_sweep(std::chrono::milliseconds(sequel == Sequel::trap ? 100 : 0));
  if (wait) hosts_->settle(sm->pid());
  if (!wait && sequel == Sequel::reread) sm->prompt_sweep();
}

void Lab::await_election() {
  // SMs that never agree, as with different keys, are for the checks to find.
  const auto has_decided = [](SubnetManager& sm) {
    return sm.phase() != SmPhase::discovering && sm.phase() != SmPhase::sweeping;
  };
  wait_until("the SMs to elect a master", std::chrono::minutes(30), [&] {
    const std::vector<Island> islands = islands_of(*this);
    if (islands.empty()) return true;
    SubnetManager& best = *islands[0].sms[0];
    if (best.phase() == SmPhase::dead) throw CouldNotTest("OpenSM: " + best.last_state());
    return best.phase() == SmPhase::up &&
           std::ranges::all_of(islands[0].sms, [&](SubnetManager* sm) { return has_decided(*sm); });
  });
  publish_master();
  // Only after another sweep does the master list the others in their final state.
  Settling settling(*this);
  settling.expect_reread();
  master()->prompt_sweep();
  settling.await(std::chrono::seconds(20));
}

std::vector<PortAddress> Lab::sockets_named(const std::string& name) const {
  const Named named = find_named(server_->fabric(), name);
  if (named.port.value_or(0) != 0) return {{named.node, *named.port}};
  std::vector<PortAddress> sockets;
  for (unsigned port = 1; port <= server_->fabric().node(named.node)->port_count; ++port) {
    sockets.push_back({named.node, static_cast<uint8_t>(port)});
  }
  return sockets;
}

void Lab::remove_cable(PortAddress port) {
  const RecordedPort& own = server_->fabric().at(port);
  if (!own.peer) return;
  unplugged_[port] = {*own.peer, own.link()};
  unplugged_[*own.peer] = {port, own.link()};
  ibsim_->unlink(server_->fabric(), port);
  server_->disconnect(port);
}

void Lab::add_cable(PortAddress one, PortAddress other, LinkMode link) {
  server_->connect(one, other, link);
  ibsim_->link(server_->fabric(), one, other);
}

Lab::Sequel Lab::perform(const Unplug& event) {
  const std::string& name = event.cables;
  const Inventory& fabric = server_->fabric();
  std::vector<PortAddress> sockets = sockets_named(name);
  std::erase_if(sockets, [&](PortAddress port) { return !fabric.at(port).peer; });
  if (sockets.empty()) throw UsageError(fmt::format("'{}' has no cable to unplug", name));
  for (const PortAddress port : sockets) remove_cable(port);
  return Sequel::trap;
}

Lab::Sequel Lab::perform(const Plug& event) {
  const std::string& name = event.cables;
  const Inventory& fabric = server_->fabric();
  bool plugged = false;
  for (const PortAddress port : sockets_named(name)) {
    const auto cable = unplugged_.find(port);
    if (cable == unplugged_.end() || fabric.at(port).peer || fabric.at(cable->second.peer).peer) {
      continue;
    }
    add_cable(port, cable->second.peer, cable->second.link);
    plugged = true;
  }
  if (!plugged) throw UsageError(fmt::format("'{}' has no unplugged cable to put back", name));
  return Sequel::trap;
}

Lab::Sequel Lab::perform(const Recable& event) {
  const Inventory& fabric = server_->fabric();
  const PortAddress one = find_socket(fabric, event.from);
  const PortAddress other = find_socket(fabric, event.to);
  if (one == other) throw UsageError("a cable needs two different ports");
  // A cable that moves keeps its speed, and a new adapter takes over that of the old.
  const bool moves = fabric.at(one).peer || unplugged_.contains(one);
  const LinkMode speed = fabric.at(moves ? one : other).link();
  remove_cable(one);
  remove_cable(other);
  add_cable(one, other, speed);
  return Sequel::trap;
}

Lab::Sequel Lab::perform(const ChangeSpeed& event) {
  const auto& [name, speed] = event;
  const auto link = parse_link_mode(speed);
  if (!link) throw UsageError(fmt::format("'{}' is not a width and speed, such as 1xSDR", speed));
  const PortAddress port = find_socket(server_->fabric(), name);
  const auto peer = server_->fabric().at(port).peer;
  if (!peer) throw UsageError(fmt::format("'{}' has no cable", name));
  // A link goes down to change its speed.
  remove_cable(port);
  add_cable(port, *peer, *link);
  return Sequel::trap;
}

Lab::Sequel Lab::perform(const SetPartitions& event) {
  write_file(folder_ / "sa-database", "");
  write_file(folder_ / "partitions.conf", event.text);
  if (master() != nullptr) master()->forget_what_it_said();
  return Sequel::reread;
}

Lab::Sequel Lab::perform(const RestartSms& event) {
  for (SubnetManager& sm : managers_) {
    sm.stop();
    if (!event.options) continue;
    sm.setup.site = *event.options;
    sm.setup.settings = overlaid(sm.setup.settings, event.options->settings);
  }
  start_managers(event.reassign_lids ? SmSettings{{"reassign_lids", "TRUE"}} : SmSettings{});
  return Sequel::none;
}

Lab::Sequel Lab::perform(const StopSm& event) {
  SubnetManager& sm = sm_named(event.sm);
  if (!sm.started()) throw UsageError(fmt::format("the SM at '{}' is not running", event.sm));
  sm.stop();
  publish_master();
  return Sequel::election;
}

Lab::Sequel Lab::perform(const StartSm& event) {
  SubnetManager& sm = sm_named(event.sm);
  if (!event.opensm.empty()) sm.setup.opensm = find_opensm(event.opensm);
  if (event.options) {
    sm.setup.site = *event.options;
    sm.setup.settings = overlaid(sm.setup.settings, event.options->settings);
    if (event.options->settings.contains("sm_priority")) sm.setup.priority.reset();
  }
  sm.stop();
  start_sm(sm);
  publish_master();
  return Sequel::election;
}

void Lab::hand_over(SubnetManager& from, SubnetManager& to) {
  const uint8_t high = std::max({from.priority(), to.priority(), uint8_t{1}});
  from.setup.priority = std::min<uint8_t>(std::min(from.priority(), to.priority()), high - 1);
  to.setup.priority = high;
  SubnetManager::reconfigure({&to, &from});
}

Lab::Sequel Lab::perform(const HandOver& event) {
  const std::vector<Island> islands = islands_of(*this);
  if (islands.empty() || islands[0].sms.size() < 2) throw UsageError("no standby is running");
  SubnetManager& heir = event.sm.empty() ? *islands[0].sms[1] : sm_named(event.sm);
  if (heir.phase() != SmPhase::standby) {
    throw UsageError(fmt::format("the SM to take over is {}, not standby", to_text(heir.phase())));
  }
  hand_over(*islands[0].sms[0], heir);
  return Sequel::election;
}

Lab::Sequel Lab::perform(const SetFaults& event) {
  std::string text;
  for (const std::string& name : event.names) {
    faults::validate(name);
    text += name + '\n';
  }
  write_file(folder_ / "faults", text);
  return Sequel::none;
}

}  // namespace ibconform::lab
