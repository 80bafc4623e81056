#include "tools/lab/drills/stage.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "harness/base/text.h"
#include "harness/inventory/formats/ibnetdiscover.h"
#include "tools/lab/network/traps.h"
#include "tools/lab/sm/timers.h"

namespace ibconform::lab {
namespace {

constexpr size_t usual_pending_requests = 1000;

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

// With no SM to go by, the fabric is its largest part.
std::set<PortAddress> largest_part_of(const Inventory& fabric) {
  std::set<PortAddress> seen;
  std::vector<PortAddress> largest;
  for (const RecordedNode& node : fabric.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (!node.is_end_port(port.number) || seen.contains({node.guid, port.number})) continue;
      std::vector<PortAddress> part = end_ports_reached_from(fabric, {node.guid, port.number});
      seen.insert(part.begin(), part.end());
      if (part.size() > std::max<size_t>(largest.size(), 1)) largest = std::move(part);
    }
  }
  return {largest.begin(), largest.end()};
}

}  // namespace

Stage::Stage(const Blueprint& blueprint, const Drill& drill, const LabOptions& options, SmBuild old)
    : cast_(blueprint, drill.with_standby),
      lab_(prepared(blueprint, drill), options),
      wiring_(lab_, stand_ins_),
      partitions_(blueprint.partitions, cast_),
      old_(std::move(old)),
      new_{lab_.first_sm().setup.opensm, lab_.first_sm().setup.settings, blueprint.site},
      sets_options_(
          std::ranges::any_of(drill.steps, [](const Step& step) { return step.has(Verb::set); })) {
  old_.settings["sm_priority"] = std::to_string(lab_.first_sm().priority());
  for (SubnetManager& sm : lab_.managers()) {
    install(sm, drill.from_old ? old_ : new_);
    make_room_for_reports(sm.setup, blueprint.fabric);
  }
}

Blueprint Stage::prepared(Blueprint blueprint, const Drill& drill) {
  blueprint.standbys = standbys_to_run(blueprint);
  if (blueprint.standbys.empty() && drill.with_standby) {
    blueprint.standbys.push_back({cast_.sms()[1]});
  }
  // Whichever SM is to be master has this one, as no other outranks a master that raises its own.
  if (!blueprint.standbys.empty()) blueprint.settings["sm_priority"] = "15";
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
  std::vector<PortAddress> busy = partitions_.added().members;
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
  if (const auto failure = lab_.try_to_start()) {
    return Unrest{Unrest::Kind::no_sweep, cast_.sms()[0], "a subnet that is up", *failure};
  }
  // By how long the first sweep took, so that it suits the fabric, the engine and the machine.
  patience_ = std::chrono::seconds(10 + lab_.first_sm().setup.settings.number("sweep_interval")) +
              8 * (Clock::now() - began);
  if (sets_options_) options_.learn_defaults(lab_.first_sm().echo("").written);
  for (const SubnetManager& sm : lab_.managers()) first_priorities_.push_back(sm.priority());
  last_master_ = master();
  return settle();
}

SubnetManager* Stage::master() {
  const std::vector<Island> islands = islands_of(lab_);
  return islands.empty() ? nullptr : islands[0].sms[0];
}

// Meanwhile the SMs are followed, so that a takeover has its true time.
void Stage::let_pass(Clock::duration time) {
  wait_at_most(time, [&] {
    for (SubnetManager& sm : lab_.managers()) sm.phase();
    return false;
  });
}

// The events of a drill come faster than any do on a fabric. The SM's timer makes up for a trap of
// a switch that it ignores for that, but not for that of an SM's port.
void Stage::keep_traps_audible() {
  const SmTraffic traffic = lab_.sm_traffic();
  auto end = traffic.end_of_pause(local_change_trap);
  if (lab_.first_sm().setup.settings.number("sweep_interval") == 0) {
    end = std::max(end, traffic.end_of_pause(link_trap));
  }
  if (end > Clock::now()) let_pass(end - Clock::now());
}

void Stage::add_trouble(const Act& act) {
  const SmpKind kind = parse_smp_kind(act.operands[1], act.operands[2]);
  for (const Guid node : cast_.nodes(act.operands[0])) {
    const SmpTrouble trouble{wiring_.installed(node), kind, act.verb == Verb::refuse};
    lab_.with_troubles([&](std::vector<SmpTrouble>& all) { all.push_back(trouble); });
  }
}

// No SM is bound to sweep at once, so one that is at rest is told to: to meet the trouble, and
// again to make up for it, unless it has no timer that would. A trouble that a whole sweep has not
// met is dropped.
void Stage::outlast_troubles() {
  // A trap may be on its way, and a second sweep would cut the first one short.
  auto next_prompt = Clock::now() + std::chrono::milliseconds(200);
  std::optional<unsigned> prompted_after;
  wait_at_most(patience_, [&] {
    SubnetManager* sm = master();
    if (sm == nullptr || sm->phase() == SmPhase::dead) return true;
    const unsigned sweeps = sm->sweeps();
    const bool at_rest = sm->phase() == SmPhase::up;
    std::vector<SmpTrouble> left;
    lab_.with_troubles([&](const std::vector<SmpTrouble>& all) { left = all; });
    if (left.empty() || !at_rest) return left.empty();
    if (sm->setup.settings.number("sweep_interval") == 0 &&
        std::ranges::any_of(left, &SmpTrouble::has_struck)) {
      return true;
    }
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

void Stage::act_on_cables(const Act& act, Effect& effect) {
  const bool divides = act.kind() == Operand::none;
  const auto ends = divides ? cast_.divide() : std::vector{cast_.cable(act.operands[0])};
  const auto set_cut = [&](bool cut) {
    for (const PortAddress end : ends) wiring_.set_cut(end, cut);
    wiring_.apply(effect);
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
  wiring_.apply(effect);
  for (SubnetManager* sm : sms) start(*sm);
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
  wiring_.apply(effect);
  lab_.hold_smps(false);
  // The cables come first, as an operator would have it. A master hears of a new SM by a trap,
  // which is lost until that SM's port knows the master.
  rewiring.expect_sweep_for(effect.bounced);
  if (!effect.bounced.empty()) rewiring.await(patience_);
  if (!partitions_.added().current.empty()) {
    partitions_.remove_all();
    rewrite_partitions(settling);
  }
  bool differs = !options_.empty();
  for (size_t rank = 0; rank < first_priorities_.size(); ++rank) {
    SubnetManager& sm = lab_.managers()[rank];
    differs |= sm.priority() != first_priorities_[rank];
    sm.setup.priority = first_priorities_[rank];
    if (options_.cling_to(sm)) stop(sm, effect);
  }
  options_.undo();
  if (differs) {
    settling.count_sweeps_from_now();
    reconfigure(settling);
  }
  for (SubnetManager& sm : lab_.managers()) start(sm);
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
      for (const PortAddress member : partitions_.added().members) {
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
    case Verb::set:
      options_.set(operands[0], operands[1], new_.settings);
      return reconfigure(settling);
    case Verb::fault: return lab_.set_faults(operands);
    case Verb::wait: return let_pass(std::chrono::seconds(parse_number(operands[0]).value()));
    case Verb::undo: return undo(settling, effect);
    default: return act_on_cables(act, effect);
  }
  wiring_.apply(effect);
}

void Stage::note_masters(const std::map<const SubnetManager*, unsigned>& terms, Effect& effect) {
  const SubnetManager* now = master();
  // A master that is handed a second master's part begins afresh, as a standby does.
  effect.joined_masters = outage_->has_joined_masters();
  effect.lids_forgotten |= effect.joined_masters || (now != nullptr && now != last_master_);
  for (const auto& [sm, before] : terms) {
    const bool took_over = sm->terms() != before;
    effect.lids_forgotten |= took_over && sm != last_master_;
    effect.reassigned |= (took_over || (sm == now && effect.joined_masters)) &&
                         sm->setup.settings.is_on("reassign_lids");
  }
  effect.same_master = now == last_master_ && now->terms() == terms.at(now);
  if (now == nullptr) return;
  last_master_ = now;
  const SmOptions addressing = options_.addressing_of(*now);
  effect.readdressed = std::exchange(addressing_, addressing) != addressing;
}

Effect Stage::perform(const Step& step) {
  keep_traps_audible();
  outage_.emplace(lab_, [this](const SubnetManager& sm) { return site_options(sm); });
  std::map<const SubnetManager*, unsigned> terms;
  for (const SubnetManager& sm : lab_.managers()) terms[&sm] = sm.terms();
  lab_.hosts().clear_reports();
  Settling settling(lab_);
  Effect effect;
  for (const Act& each : step.acts) {
    const auto began = Clock::now();
    lab_.hold_smps(changes_several_cables(each));
    act(each, settling, effect);
    outage_->note_event(effect, began);
  }
  lab_.hold_smps(false);
  wake();
  if (step.has(Verb::ignore) || step.has(Verb::refuse)) outlast_troubles();
  settling.expect_sweep_for(effect.bounced);
  if (!effect.unrest) effect.unrest = settling.await(patience_);
  if (!effect.unrest) effect.sa_away = outage_->seconds(effect);
  note_masters(terms, effect);
  return effect;
}

bool Stage::is_as_at_first() const {
  const auto& managers = lab_.managers();
  return wiring_.is_as_at_first() && partitions_.added().current.empty() && options_.empty() &&
         std::ranges::all_of(managers, &SubnetManager::started) &&
         std::ranges::equal(managers, first_priorities_, {}, &SubnetManager::priority);
}

std::vector<PortAddress> Stage::cut_off(const std::vector<PortAddress>& ports) {
  const std::vector<Island> islands = islands_of(lab_);
  const std::set<PortAddress> joined =
      islands.empty() ? largest_part_of(lab_.fabric()) : islands[0].end_ports;
  std::vector<PortAddress> lost = ports;
  std::erase_if(lost, [&](PortAddress port) {
    return joined.contains({wiring_.installed(port.node), port.port});
  });
  return lost;
}

Scene Stage::scene() {
  const std::vector<Island> islands = islands_of(lab_);
  const SubnetManager& sm = islands.empty() ? lab_.first_sm() : *islands[0].sms[0];
  Scene scene{.hardware = lab_.fabric(),
              .sm = {overlaid(sm.setup.settings, {{"partition_config_file", "partitions.conf"}}),
                     lab_.folder().path()},
              .master_process = islands.empty() ? 0 : sm.pid(),
              .added = partitions_.added(),
              .is_as_at_first = is_as_at_first()};
  for (const Island& each : islands)
    scene.parts.push_back({each.sms[0]->setup.port, each.end_ports});
  if (!islands.empty()) scene.present = islands[0].end_ports;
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
