// What the events of a drill do to the SMs.
#include <csignal>
#include <utility>

#include "tools/lab/drills/stage.h"
#include "tools/lab/sm/timers.h"

namespace ibconform::lab {

void Stage::install(SubnetManager& sm, const SmBuild& build) {
  builds_[&sm] = &build;
  sm.setup.opensm = build.opensm;
  sm.setup.site = build.site;
  sm.setup.settings = with_quick_timers(site_options(sm), cast_.fabric().nodes.size());
}

SmOptions Stage::site_options(const SubnetManager& sm) const {
  return options_.applied_to(builds_.at(&sm)->settings);
}

void Stage::stop(SubnetManager& sm, Effect& effect) {
  if (!sm.started()) return;
  // SMs may share the file, and then that of a standby would replace the master's.
  const Path database = lab_.folder() / (sm.setup.name + "-files") / "opensm-sa.dump";
  const auto last_written = [&] {
    std::error_code missing;
    return last_write_time(database, missing);
  };
  const bool is_standby = sm.phase() == SmPhase::standby;
  const auto before = last_written();
  auto problem = sm.shut_down();
  if (!problem && is_standby && last_written() != before) {
    problem = "it wrote an SA database as a standby";
  }
  if (!problem || effect.unrest) return;
  effect.unrest = {Unrest::Kind::sm_died, sm.setup.port, "a clean end on SIGTERM", *problem};
}

void Stage::start(SubnetManager& sm) {
  if (sm.started() || !wiring_.has_power(sm.setup.port.node)) return;
  options_.note_start(sm);
  lab_.start_sm(sm);
}

// On their quick timers they would take over from a master that the site's standbys wait for.
std::vector<pid_t> Stage::freeze_standbys() {
  std::vector<pid_t> frozen;
  for (SubnetManager& sm : lab_.managers()) {
    const bool is_hurried =
        seconds_to_notice(sm.setup.settings) < seconds_to_notice(site_options(sm));
    if (sm.phase() != SmPhase::standby || !is_hurried) continue;
    kill(frozen.emplace_back(sm.pid()), SIGSTOP);
  }
  return frozen;
}

void Stage::restart(const Act& act, SubnetManager& sm, Effect& effect) {
  const std::vector<pid_t> frozen = &sm == master() ? freeze_standbys() : std::vector<pid_t>();
  stop(sm, effect);
  if (act.verb == Verb::upgrade) install(sm, new_);
  if (act.verb == Verb::downgrade) install(sm, old_);
  if (act.cold) sm.forget_caches();
  effect.lids_forgotten |= act.cold && &sm == last_master_;
  const unsigned sweeps = sm.sweeps();
  start(sm);
  wait_at_most(patience_, [&] {
    return frozen.empty() || sm.sweeps() != sweeps || sm.phase() <= SmPhase::dead;
  });
  for (const pid_t standby : frozen) kill(standby, SIGCONT);
}

// False if there is no standby.
bool Stage::await_heir(bool sa_is_silent, Effect& effect) {
  const std::vector<Island> islands = islands_of(lab_);
  if (islands[0].sms.size() < 2) return false;
  SubnetManager& heir = *islands[0].sms[1];
  std::optional<Clock::time_point> master_since;
  wait_at_most(patience_, [&] {
    const SmPhase phase = heir.phase();
    if (!master_since && phase >= SmPhase::sweeping) master_since = Clock::now();
    return phase == SmPhase::up;
  });
  if (master_since) {
    outage_->note_usurper(heir, *master_since, sa_is_silent);
  } else if (!effect.unrest) {
    effect.unrest = {Unrest::Kind::no_master, heir.setup.port, "master", to_text(heir.phase())};
  }
  return true;
}

// The master freezes until the step ends, and first until any standby has taken over.
void Stage::stall(SubnetManager& sm, Effect& effect) {
  if (&sm != master()) return;
  stalled_ = &sm;
  kill(sm.pid(), SIGSTOP);
  if (!await_heir(true, effect)) silent_since_ = Clock::now();
}

// OpenSM takes the signal that ends a stall as an order to sweep. Here nothing tells it to.
void Stage::deafen(SubnetManager& sm, Effect& effect) {
  if (&sm != master()) return;
  const SmpKind poll{UMAD_METHOD_GET, UMAD_SM_ATTR_SM_INFO};
  lab_.with_troubles([&](auto& all) { all.push_back({sm.setup.port.node, poll, false}); });
  await_heir(false, effect);
  lab_.with_troubles([&](std::vector<SmpTrouble>& all) {
    std::erase_if(all, [&](const SmpTrouble& each) { return each.kind == poll; });
  });
}

void Stage::wake() {
  const SubnetManager* sm = std::exchange(stalled_, nullptr);
  if (sm != nullptr && sm->started()) kill(sm->pid(), SIGCONT);
  if (const auto since = std::exchange(silent_since_, {})) {
    outage_->note_silence(Clock::now() - *since);
  }
}

void Stage::act_on_sm(const Act& act, SubnetManager& sm, Settling& settling, Effect& effect) {
  if (&sm == stalled_) wake();
  if (act.verb == Verb::stall) return stall(sm, effect);
  if (act.verb == Verb::deafen) return deafen(sm, effect);
  if (act.verb == Verb::kill) return sm.stop();
  if (act.verb == Verb::hand_over) {
    SubnetManager* from = master();
    if (from == nullptr || from == &sm || !sm.started()) return;
    from->hand_over_to(sm);
    return settling.expect_reread();
  }
  if (act.verb == Verb::stop) return stop(sm, effect);
  if (act.verb != Verb::start || !sm.started()) restart(act, sm, effect);
}

void Stage::reconfigure(Settling& settling) {
  std::vector<SubnetManager*> sms;
  for (SubnetManager& sm : lab_.managers()) {
    install(sm, *builds_.at(&sm));
    sms.push_back(&sm);
  }
  SubnetManager::reconfigure(sms);
  settling.expect_reread();
}

}  // namespace ibconform::lab
