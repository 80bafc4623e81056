#include "tools/lab/events/settling.h"

#include <algorithm>
#include <span>

#include "tools/lab/sm/timers.h"

namespace ibconform::lab {
namespace {

constexpr auto between_prompts = std::chrono::seconds(1);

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
  SubnetManager& best = *island.sms.front();
  for (SubnetManager* other : std::span(island.sms).subspan(1)) {
    const SmPhase phase = other->phase();
    if (phase == SmPhase::standby) continue;
    const SmPhase own = best.phase();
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
  // In this order, as another SM may have just handed over, or a sweep have just begun.
  const bool owes = owes_sweep(best, island);
  const SmPhase own = best.phase();
  if (!is_master(own)) return Unrest{Kind::no_master, best.setup.port, "master", to_text(own)};
  if (own == SmPhase::up && !owes) return std::nullopt;
  return Unrest{Kind::no_sweep, best.setup.port, "a sweep that brings the subnet up",
                own == SmPhase::up ? "it began none" : "none did"};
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

// OpenSM can sleep through a signal, and ignores a switch that sends many traps.
void Settling::prompt(const std::vector<Island>& islands) const {
  for (const Island& island : islands) {
    for (SubnetManager* sm : island.sms) {
      const bool should_lead = sm == island.sms.front();
      if (sm->phase() == SmPhase::standby ? should_lead : owes_sweep(*sm, island)) {
        sm->prompt_sweep();
      }
    }
  }
}

bool Settling::wait(Clock::duration limit, Clock::duration before_prompting,
                    const std::function<bool()>& is_over) {
  auto next_prompt = Clock::now() + before_prompting;
  return wait_at_most(limit, [&] {
    if (is_over()) return true;
    if (reread_ && Clock::now() >= next_prompt) {
      prompt(islands_of(lab_));
      next_prompt = Clock::now() + between_prompts;
    }
    return false;
  });
}

std::optional<Unrest> Settling::await(Clock::duration limit) {
  const std::vector<Island> islands = islands_of(lab_);
  std::optional<Unrest> unrest;
  wait(limit, between_prompts, [&] {
    unrest = look(islands);
    return !unrest || unrest->is_final();
  });
  if (unrest && unrest->kind == Unrest::Kind::no_sweep) {
    unrest->actual += "; " + lab_.sm_named(exact_name(unrest->port)).last_state();
  }
  if (!unrest && !islands.empty()) lab_.hosts().settle(islands[0].sms[0]->pid());
  return unrest;
}

void Settling::await_sweep_of(SubnetManager& sm, Clock::duration before_prompting) {
  expect_reread();
  const auto has_swept = [&] {
    return sm.phase() == SmPhase::standby || sm.has_reached(SmPhase::up, sweeps_before_.at(&sm));
  };
  if (!wait(sm.setup.patience, before_prompting, has_swept)) {
    throw CouldNotTest("OpenSM has not ended a sweep: " + sm.last_state());
  }
  lab_.hosts().settle(sm.pid());
}

void Settling::await_election() {
  const std::vector<Island> islands = islands_of(lab_);
  if (islands.empty()) return;
  SubnetManager& best = *islands[0].sms[0];
  const auto has_decided = [](SubnetManager* sm) {
    const SmPhase phase = sm->phase();
    return phase != SmPhase::discovering && phase != SmPhase::sweeping;
  };
  const bool is_elected = wait(best.setup.patience, between_prompts, [&] {
    best.require_alive();
    return std::ranges::all_of(islands[0].sms, has_decided) && best.phase() == SmPhase::up;
  });
  if (!is_elected) throw CouldNotTest("the SMs have elected no master: " + best.last_state());
  lab_.publish_master();
  // Only after another sweep does the master list the others in their final state.
  count_sweeps_from_now();
  expect_reread();
  best.prompt_sweep();
  await(std::chrono::seconds(20));
}

}  // namespace ibconform::lab
