#include "tools/lab/drills/stage.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/inventory/formats/ibnetdiscover.h"

namespace ibconform::lab {
namespace {

constexpr uint64_t usual_polling_ms = 10'000;
constexpr uint64_t usual_polling_retries = 4;
constexpr size_t usual_pending_requests = 1000;

// A standby gives up at the second poll after its last retry.
double seconds_to_notice(const SmSettings& settings) {
  const uint64_t polls = number_in(settings, "polling_retry_number", usual_polling_retries) + 2;
  return static_cast<double>(polls *
                             number_in(settings, "sminfo_polling_timeout", usual_polling_ms)) /
         1000;
}

// Nobody wants to wait a minute for each failover. A larger fabric keeps its master busy for
// longer.
SmSettings quick_timers(const SmSettings& settings, size_t nodes) {
  SmSettings timers{{"sminfo_polling_timeout", std::to_string(120 + nodes / 4)},
                    {"polling_retry_number", "3"}};
  const auto heavy = settings.find("force_heavy_sweep");
  if (heavy == settings.end() || heavy->second != "TRUE") timers["sweep_interval"] = "1";
  return timers;
}

// OpenSM crashes if unanswered Reports fill its table of requests. Our two subscribers, which may
// each be told of every port at once, must not be what fills it.
void make_room_for_reports(SmSetup& setup, const Inventory& fabric) {
  constexpr auto variable = "OSM_UMAD_MAX_PENDING";
  if (std::getenv(variable) != nullptr) return;
  size_t room = usual_pending_requests;
  for (const RecordedNode& node : fabric.nodes) room += node.is_switch() ? 2 : 2 * node.port_count;
  setup.environment[variable] = std::to_string(room);
}

RecordedNode stand_in_for(RecordedNode node, GuidPool& pool) {
  node.guid = node.system_guid = pool.take();
  for (RecordedPort& port : node.ports) {
    port.guid = pool.take();
    port.lid = {};
    port.peer.reset();
    port.pkeys.reset();
  }
  return node;
}

Gid drill_group(uint64_t number) { return {0xff12'401b'ffff'0000, Guid{0x0d71'0000 + number}}; }

// The lab changes such cables one by one. OpenSM has races with a fabric that changes under its
// sweep, and a drill that met them by chance could be neither repeated nor cut down.
bool changes_several_cables(const Act& act) {
  constexpr std::array verbs{Verb::power_off, Verb::power_on, Verb::reboot, Verb::replace,
                             Verb::swap,      Verb::split,    Verb::join};
  return std::ranges::count(verbs, act.verb) != 0;
}

void let_pass(Clock::duration time) {
  const auto end = Clock::now() + time;
  wait_until("time to pass", time + std::chrono::hours(1), [&] { return Clock::now() > end; });
}

}  // namespace

Stage::Stage(const Blueprint& blueprint, const Drill& drill, const LabOptions& options, SmBuild old)
    : cast_(blueprint, drill.with_standby),
      lab_(prepared(blueprint, drill), options),
      wiring_(blueprint.fabric, stand_ins_),
      partitions_(blueprint.partitions, cast_),
      old_(std::move(old)),
      new_{lab_.first_sm().setup.opensm, lab_.first_sm().setup.settings, blueprint.site} {
  old_.settings["sm_priority"] = new_.settings["sm_priority"];
  for (SubnetManager& sm : lab_.managers()) {
    install(sm, drill.from_old ? old_ : new_);
    make_room_for_reports(sm.setup, blueprint.fabric);
  }
}

Blueprint Stage::prepared(Blueprint blueprint, const Drill& drill) {
  const uint8_t priority = std::max<uint64_t>(number_in(blueprint.settings, "sm_priority", 0), 1);
  blueprint.standbys = standbys_to_run(blueprint);
  blueprint.settings["sm_priority"] = std::to_string(priority);
  if (blueprint.standbys.empty() && drill.with_standby) {
    blueprint.standbys.push_back({cast_.sms()[1]});
  }
  GuidPool pool;
  for (const RecordedNode& node : blueprint.fabric.nodes) {
    pool.taken.insert(node.guid);
    for (const RecordedPort& port : node.ports) pool.taken.insert(port.guid);
  }
  for (const Step& step : drill.steps) {
    for (const Act& act : step.acts) {
      if (act.verb != Verb::replace) continue;
      for (const Guid node : cast_.nodes(act.operands[0])) {
        if (stand_ins_.contains(node)) continue;
        blueprint.fabric.nodes.push_back(stand_in_for(*cast_.fabric().node(node), pool));
        stand_ins_[node] = blueprint.fabric.nodes.back().guid;
      }
    }
  }
  blueprint.fabric.sort();
  return blueprint;
}

// Beside their broadcast groups: one group that outlives a host, and one that does not.
void Stage::give_hosts_work() {
  Hosts& hosts = lab_.hosts();
  std::vector<PortAddress> busy = partitions_.members();
  if (const auto witness = cast_.witness()) busy.push_back(*witness);
  for (size_t index = 0; index < busy.size(); ++index) {
    hosts.offer({busy[index], raw(drill_group(index).guid), default_pkey, "drill"});
    hosts.join(busy[index], drill_group(1), default_pkey);
  }
  if (busy.empty()) return;
  hosts.join(busy.front(), drill_group(2), default_pkey);
  hosts.subscribe(busy.front());
  if (busy.size() > 1) hosts.subscribe(busy.back());
}

std::optional<Unrest> Stage::start() {
  const auto began = Clock::now();
  give_hosts_work();
  try {
    lab_.start();
  } catch (const Interrupted&) {
    throw;
  } catch (const CouldNotTest& error) {
    return Unrest{Unrest::Kind::no_sweep, cast_.sms()[0], "SUBNET UP", error.what()};
  }
  // By how long the first sweep took, so that it suits the fabric, the engine and the machine.
  patience_ = std::chrono::seconds(10) + 8 * (Clock::now() - began);
  for (const SubnetManager& sm : lab_.managers()) first_priorities_.push_back(sm.priority());
  last_master_ = master();
  return settle();
}

SubnetManager* Stage::master() {
  const std::vector<Island> islands = islands_of(lab_);
  return islands.empty() ? nullptr : islands[0].sms[0];
}

void Stage::install(SubnetManager& sm, const SmBuild& build) {
  builds_[&sm] = &build;
  sm.setup.opensm = build.opensm;
  sm.setup.site = build.site;
  sm.setup.settings =
      overlaid(overlaid(build.settings, quick_timers(build.settings, cast_.fabric().nodes.size())),
               changed_options_);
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

void Stage::start(SubnetManager& sm, Effect& effect) {
  if (sm.started() || !wiring_.has_power(sm.setup.port.node)) return;
  started_with_changes_ |= !changed_options_.empty();
  for (const char* option : {"lmc", "lmc_esp0", "reassign_lids"}) {
    effect.readdressed |= changed_options_.contains(option);
  }
  lab_.start_sm(sm);
}

void Stage::await_heir() {
  const std::vector<Island> islands = islands_of(lab_);
  if (islands[0].sms.size() < 2) return;
  SubnetManager& heir = *islands[0].sms[1];
  const auto deadline = Clock::now() + patience_;
  wait_until("a standby to take over", 2 * patience_,
             [&] { return heir.phase() == SmPhase::up || Clock::now() > deadline; });
}

// The master freezes until the step ends, and first until any standby has taken over.
void Stage::stall(SubnetManager& sm) {
  if (&sm != master()) return;
  stalled_ = &sm;
  kill(sm.pid(), SIGSTOP);
  await_heir();
}

// OpenSM takes the signal that ends a stall as an order to sweep. Here nothing tells it to.
void Stage::deafen(SubnetManager& sm) {
  if (&sm != master()) return;
  const SmpKind poll{UMAD_METHOD_GET, UMAD_SM_ATTR_SM_INFO};
  lab_.with_troubles([&](std::vector<SmpTrouble>& all) {
    all.push_back({sm.setup.port.node, poll, false});
  });
  await_heir();
  lab_.with_troubles([&](std::vector<SmpTrouble>& all) {
    std::erase_if(all, [&](const SmpTrouble& each) { return each.kind == poll; });
  });
}

void Stage::wake() {
  const SubnetManager* sm = std::exchange(stalled_, nullptr);
  if (sm != nullptr && sm->started()) kill(sm->pid(), SIGCONT);
}

void Stage::add_trouble(const Act& act) {
  const SmpKind kind = parse_smp_kind(act.operands[1], act.operands[2]);
  for (const Guid node : cast_.nodes(act.operands[0])) {
    lab_.with_troubles([&](std::vector<SmpTrouble>& all) {
      all.push_back({wiring_.installed(node), kind, act.verb == Verb::refuse});
    });
  }
}

// No SM is bound to sweep at once, so one that is at rest is told to: to meet the trouble, and
// again to make up for it. A trouble that a whole sweep has not met is dropped.
void Stage::outlast_troubles() {
  const auto deadline = Clock::now() + patience_;
  // A trap may be on its way, and a second sweep would cut the first one short.
  auto next_prompt = Clock::now() + std::chrono::milliseconds(200);
  std::optional<unsigned> prompted_after;
  wait_until("a sweep after lost or refused SMPs", 2 * patience_, [&] {
    SubnetManager* sm = master();
    if (sm == nullptr || sm->phase() == SmPhase::dead || Clock::now() > deadline) return true;
    const unsigned sweeps = sm->sweeps();
    const bool at_rest = sm->phase() == SmPhase::up;
    std::vector<SmpTrouble> left;
    lab_.with_troubles([&](const std::vector<SmpTrouble>& all) { left = all; });
    if (left.empty() || !at_rest) return left.empty();
    const bool has_swept = prompted_after && sweeps != *prompted_after;
    if (has_swept && std::ranges::none_of(left, &SmpTrouble::has_struck)) return true;
    if (has_swept || Clock::now() >= next_prompt) {
      sm->prompt_sweep();
      prompted_after = sweeps;
      next_prompt = Clock::now() + std::chrono::seconds(1);
    }
    return false;
  });
  lab_.with_troubles([](std::vector<SmpTrouble>& all) { all.clear(); });
}

void Stage::act_on_sm(const Act& act, SubnetManager& sm, Settling& settling, Effect& effect) {
  if (&sm == stalled_) wake();
  if (act.verb == Verb::stall) return stall(sm);
  if (act.verb == Verb::deafen) return deafen(sm);
  if (act.verb == Verb::kill) return sm.stop();
  if (act.verb == Verb::hand_over) {
    SubnetManager* from = master();
    if (from == nullptr || from == &sm || !sm.started()) return;
    lab_.hand_over(*from, sm);
    return settling.expect_reread();
  }
  if (act.verb != Verb::start) stop(sm, effect);
  if (act.verb == Verb::stop || sm.started()) return;
  if (act.verb == Verb::upgrade) install(sm, new_);
  if (act.verb == Verb::downgrade) install(sm, old_);
  if (act.cold) sm.forget_caches();
  effect.lids_forgotten |= act.cold;
  start(sm, effect);
}

void Stage::act_on_cables(const Act& act, Effect& effect) {
  const bool divides = act.kind() == Operand::none;
  const auto ends = divides ? cast_.divide() : std::vector{cast_.cable(act.operands[0])};
  const auto set_cut = [&](bool cut) {
    for (const PortAddress end : ends) wiring_.set_cut(end, cut);
    wiring_.apply(lab_, effect);
  };
  if (act.verb != Verb::mend && act.verb != Verb::join) set_cut(true);
  if (act.verb != Verb::cut && act.verb != Verb::split) set_cut(false);
}

// An SM goes down with its node, and comes up with it.
void Stage::set_power(const std::string& name, bool on, Effect& effect) {
  std::vector<SubnetManager*> sms;
  for (const Guid node : cast_.nodes(name)) {
    if (wiring_.has_power(node) == on) continue;
    wiring_.set_power(node, on);
    for (SubnetManager& sm : lab_.managers()) {
      if (sm.setup.port.node == node) sms.push_back(&sm);
    }
  }
  for (SubnetManager* sm : sms) sm->stop();
  wiring_.apply(lab_, effect);
  for (SubnetManager* sm : sms) start(*sm, effect);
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

void Stage::rewrite_partitions(Settling& settling) {
  write_file(lab_.folder() / "partitions.conf", partitions_.file());
  // An earlier event of the step may have begun a sweep, which has read the old file.
  settling.count_sweeps_from_now();
  settling.expect_reread();
}

void Stage::undo(Settling& settling, Effect& effect) {
  Settling rewiring(lab_);
  wiring_.restore();
  lab_.hold_smps(true);
  wiring_.apply(lab_, effect);
  lab_.hold_smps(false);
  // The cables come first, as an operator would have it. A master hears of a new SM by a trap,
  // which is lost until that SM's port knows the master.
  rewiring.expect_sweep_for(effect.bounced);
  if (!effect.bounced.empty()) rewiring.await(patience_);
  if (!partitions_.current().empty()) {
    partitions_.remove_all();
    rewrite_partitions(settling);
  }
  bool differs = !std::exchange(changed_options_, {}).empty();
  for (size_t rank = 0; rank < first_priorities_.size(); ++rank) {
    SubnetManager& sm = lab_.managers()[rank];
    differs |= sm.priority() != first_priorities_[rank];
    sm.setup.priority = first_priorities_[rank];
    if (started_with_changes_) stop(sm, effect);
  }
  started_with_changes_ = false;
  if (differs) {
    settling.count_sweeps_from_now();
    reconfigure(settling);
  }
  for (SubnetManager& sm : lab_.managers()) start(sm, effect);
}

void Stage::act(const Act& act, Settling& settling, Effect& effect) {
  const std::vector<std::string>& operands = act.operands;
  if (act.kind() == Operand::sm) {
    return act_on_sm(act, lab_.managers()[cast_.sm(operands[0])], settling, effect);
  }
  switch (act.verb) {
    case Verb::swap: wiring_.swap(cast_.cable(operands[0]), cast_.cable(operands[1])); break;
    case Verb::power_off: return set_power(operands[0], false, effect);
    case Verb::reboot: set_power(operands[0], false, effect); [[fallthrough]];
    case Verb::power_on: return set_power(operands[0], true, effect);
    case Verb::replace:
      for (const Guid node : cast_.nodes(operands[0])) wiring_.replace(node);
      break;
    case Verb::leave:
      for (const PortAddress member : partitions_.members()) {
        if (std::ranges::count(cast_.nodes(operands[0]), member.node) == 0) continue;
        lab_.hosts().leave(member, drill_group(1));
      }
      return;
    case Verb::ignore:
    case Verb::refuse: return add_trouble(act);
    case Verb::add_partitions:
      partitions_.add(parse_number(operands[0]).value(), scene().hardware);
      return rewrite_partitions(settling);
    case Verb::remove_partitions: partitions_.remove_all(); return rewrite_partitions(settling);
    case Verb::set: changed_options_[operands[0]] = operands[1]; return reconfigure(settling);
    case Verb::fault: return lab_.apply(SetFaults{operands}, false);
    case Verb::wait: return let_pass(std::chrono::seconds(parse_number(operands[0]).value()));
    case Verb::undo: return undo(settling, effect);
    default: return act_on_cables(act, effect);
  }
  wiring_.apply(lab_, effect);
}

double Stage::seconds_away(const SubnetManager& master, Clock::time_point since) const {
  const SubnetManager::Takeover& takeover = master.takeover();
  const std::chrono::duration<double> sweep = takeover.up - std::max(takeover.woke, since);
  const SmSettings own = overlaid(builds_.at(&master)->settings, changed_options_);
  return sweep.count() + (takeover.after_silence ? seconds_to_notice(own) : 0);
}

Effect Stage::perform(const Step& step) {
  const auto began = Clock::now();
  std::map<const SubnetManager*, unsigned> terms;
  for (const SubnetManager& sm : lab_.managers()) terms[&sm] = sm.terms();
  const size_t masters_before = islands_of(lab_).size();
  lab_.hosts().clear_reports();
  Settling settling(lab_);
  Effect effect;
  for (const Act& each : step.acts) {
    lab_.hold_smps(changes_several_cables(each));
    act(each, settling, effect);
  }
  lab_.hold_smps(false);
  wake();
  const auto is_trouble = [](const Act& each) { return each.kind() == Operand::smp; };
  if (std::ranges::any_of(step.acts, is_trouble)) outlast_troubles();
  settling.expect_sweep_for(effect.bounced);
  if (!effect.unrest) effect.unrest = settling.await(patience_);

  const SubnetManager* now = master();
  for (const auto& [sm, before] : terms) {
    effect.lids_forgotten |= sm->terms() != before && sm != last_master_;
  }
  const bool took_over = now != nullptr && now->terms() != terms.at(now);
  effect.same_master = now == last_master_ && !took_over;
  effect.lids_forgotten |= now != nullptr && now != last_master_;
  effect.joined_masters = islands_of(lab_).size() < masters_before;
  // A master that is handed a second master's part begins afresh, as a standby does.
  effect.lids_forgotten |= effect.joined_masters;
  // Such an SM deals out all LIDs afresh whenever it becomes master.
  effect.readdressed |= took_over && now->setup.settings.contains("reassign_lids") &&
                        now->setup.settings.at("reassign_lids") == "TRUE";
  if (took_over && !effect.unrest) effect.sa_away = seconds_away(*now, began);
  if (now != nullptr) last_master_ = now;
  return effect;
}

bool Stage::is_as_at_first() const {
  const auto& managers = lab_.managers();
  return wiring_.is_as_at_first() && partitions_.current().empty() && changed_options_.empty() &&
         std::ranges::all_of(managers, &SubnetManager::started) &&
         std::ranges::equal(managers, first_priorities_, {}, &SubnetManager::priority);
}

Scene Stage::scene() {
  Scene scene{.hardware = lab_.fabric()};
  if (auto islands = islands_of(lab_); !islands.empty()) {
    scene.present = std::move(islands[0].end_ports);
  }
  for (RecordedNode& node : scene.hardware.nodes) {
    for (RecordedPort& port : node.ports) {
      if (!node.is_end_port(port.number)) continue;
      const PortStatus status = lab_.status({node.guid, port.number});
      port.lid = static_cast<Lid>(status.lid);
      port.lmc = status.lmc;
      auto& keys = port.pkeys.emplace();
      for (size_t index = 0; index < status.pkey_count; ++index) {
        keys.push_back(PKey{status.pkeys[index]});
      }
      while (!keys.empty() && !is_valid(keys.back())) keys.pop_back();
      node.settings.set(NodeRecord::partition_cap, status.pkey_count);
      scene.sm_lids[{node.guid, port.number}] = static_cast<Lid>(status.sm_lid);
    }
  }
  for (HostState& host : lab_.hosts().states()) scene.hosts[host.port] = std::move(host);
  return scene;
}

}  // namespace ibconform::lab
