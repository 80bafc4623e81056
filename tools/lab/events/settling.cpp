#include "tools/lab/events/settling.h"

#include <algorithm>
#include <span>

#include "tools/lab/sm/timers.h"

namespace ibconform::lab {
namespace {

bool is_master(SmPhase phase) { return phase >= SmPhase::sweeping; }

}  // namespace

std::vector<Island> islands_of(Lab& lab) {
  const Inventory& fabric = lab.fabric();
  std::vector<Island> islands;
  for (SubnetManager& sm : lab.managers()) {
    if (!sm.started() || !has_cable(fabric, sm.setup.port)) continue;
    auto home = std::ranges::find_if(
        islands, [&](const Island& island) { return island.end_ports.contains(sm.setup.port); });
    if (home == islands.end()) {
      const std::vector<PortAddress> ports = end_ports_reached_from(fabric, sm.setup.port);
      home = islands.insert(home, {.end_ports = {ports.begin(), ports.end()}});
    }
    home->sms.push_back(&sm);
  }
  for (Island& island : islands) {
    std::ranges::sort(island.sms, {}, [&](const SubnetManager* sm) {
      return std::pair(-sm->priority(), fabric.at(sm->setup.port).guid);
    });
  }
  std::ranges::stable_sort(islands, std::greater(),
                           [](const Island& island) { return island.end_ports.size(); });
  return islands;
}

Settling::Settling(Lab& lab) : lab_(lab) { count_sweeps_from_now(); }

void Settling::count_sweeps_from_now() {
  for (SubnetManager& sm : lab_.managers()) {
    sweeps_before_[&sm] = sm.sweeps();
    const SmPhase phase = sm.phase();
    if (phase == SmPhase::discovering || phase == SmPhase::sweeping) were_sweeping_.insert(&sm);
  }
}

bool Settling::owes_sweep(const SubnetManager& sm, const Island& island) const {
  const auto is_here = [&](PortAddress port) {
    return island.end_ports.contains(port) || island.end_ports.contains({port.node, 0});
  };
  // A sweep that was under way has read the files, but may yet see the cables, and need no other.
  return sm.sweeps() == sweeps_before_.at(&sm) &&
         (reread_ || (!were_sweeping_.contains(&sm) && std::ranges::any_of(changed_, is_here)));
}

std::optional<Unrest> Settling::among_sms(const Island& island) const {
  using Kind = Unrest::Kind;
  using OtherKey = SubnetManager::OtherKey;
  SubnetManager& best = *island.sms.front();
  const SmPhase own = best.phase();
  for (SubnetManager* other : std::span(island.sms).subspan(1)) {
    const SmPhase phase = other->phase();
    if (phase == SmPhase::standby) continue;
    if (is_master(phase) && is_master(own) && other->other_key() != OtherKey::fine) {
      const bool withheld = other->other_key() == OtherKey::withheld;
      return Unrest{withheld ? Kind::key_withheld : Kind::keys_differ, other->setup.port, "standby",
                    withheld ? "master, as it ignores an SM that shows no sm_key"
                             : "master, as it ignores an SM with another sm_key"};
    }
    const Kind kind = !is_master(phase) ? Kind::sm_stuck
                      : is_master(own)  ? Kind::second_master
                                        : Kind::wrong_master;
    return Unrest{kind, other->setup.port, "standby", is_master(phase) ? "master" : to_text(phase)};
  }
  if (!is_master(own)) return Unrest{Kind::no_master, best.setup.port, "master", to_text(own)};
  if (own == SmPhase::up && !owes_sweep(best, island)) return std::nullopt;
  return Unrest{Kind::no_sweep, best.setup.port, "a sweep that ends with SUBNET UP",
                own == SmPhase::up ? "it began none" : "none ended so"};
}

std::optional<Unrest> Settling::among_ports(const Island& island) const {
  for (const PortAddress end : island.end_ports) {
    for (const RecordedPort& each : lab_.fabric().owner(end).ports) {
      if (end.port == 0 ? !each.peer && each.number != 0 : each.number != end.port) continue;
      const PortAddress port{end.node, each.number};
      const auto state = static_cast<PortState>(lab_.status(port).state);
      if (state != PortState::active) {
        return Unrest{Unrest::Kind::port, port, to_text(PortState::active), to_text(state)};
      }
    }
  }
  return std::nullopt;
}

std::optional<Unrest> Settling::look(const std::vector<Island>& islands) const {
  for (SubnetManager& sm : lab_.managers()) {
    if (sm.phase() != SmPhase::dead) continue;
    return Unrest{Unrest::Kind::sm_died, sm.setup.port, "that it runs", sm.last_state()};
  }
  for (SubnetManager& sm : lab_.managers()) {
    if (has_cable(lab_.fabric(), sm.setup.port) || !is_master(sm.phase())) continue;
    // Without a cable, nothing but its timer can make it look.
    if (sm.setup.settings.number("sweep_interval") == 0) continue;
    return Unrest{Unrest::Kind::sm_stuck, sm.setup.port, "that it sees its port is down", "master"};
  }
  for (const Island& island : islands) {
    if (auto unrest = among_sms(island)) return unrest;
  }
  for (const Island& island : islands) {
    if (auto unrest = among_ports(island)) return unrest;
  }
  return std::nullopt;
}

// OpenSM can sleep through a signal.
void Settling::prompt(const std::vector<Island>& islands) const {
  for (const Island& island : islands) {
    SubnetManager& best = *island.sms.front();
    if (best.phase() == SmPhase::standby || owes_sweep(best, island)) best.prompt_sweep();
  }
}

std::optional<Unrest> Settling::await(Clock::duration limit) {
  constexpr auto between_prompts = std::chrono::seconds(1);
  const std::vector<Island> islands = islands_of(lab_);
  auto next_prompt = Clock::now() + between_prompts;
  std::optional<Unrest> unrest;
  wait_at_most(limit, [&] {
    unrest = look(islands);
    if (reread_ && Clock::now() > next_prompt) {
      prompt(islands);
      next_prompt = Clock::now() + between_prompts;
    }
    return !unrest || unrest->is_final();
  });
  if (unrest && unrest->kind == Unrest::Kind::no_sweep) {
    unrest->actual += "; " + lab_.sm_named(exact_name(unrest->port)).last_state();
  }
  if (!unrest && !islands.empty()) lab_.hosts().settle(islands[0].sms[0]->pid());
  return unrest;
}

void await_election(Lab& lab) {
  const auto has_decided = [](SubnetManager* sm) {
    return sm->phase() != SmPhase::discovering && sm->phase() != SmPhase::sweeping;
  };
  wait_until("the SMs to elect a master", std::chrono::minutes(30), [&] {
    const std::vector<Island> islands = islands_of(lab);
    if (islands.empty()) return true;
    SubnetManager& best = *islands[0].sms[0];
    if (best.phase() == SmPhase::dead) throw CouldNotTest("OpenSM: " + best.last_state());
    return best.phase() == SmPhase::up && std::ranges::all_of(islands[0].sms, has_decided);
  });
  lab.publish_master();
  // Only after another sweep does the master list the others in their final state.
  Settling settling(lab);
  settling.expect_reread();
  lab.master()->prompt_sweep();
  settling.await(std::chrono::seconds(20));
}

}  // namespace ibconform::lab
