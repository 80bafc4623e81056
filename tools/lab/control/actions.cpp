#include "tools/lab/control/actions.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"
#include "tools/lab/events/settling.h"

namespace ibconform::lab {
namespace {

// At the port, or at each of a node's. Returns whether it changed any.
bool change_cables(Lab& lab, const std::string& name, Wiring& wiring,
                   bool (Wiring::*change)(PortAddress)) {
  const Named named = find_named(lab.fabric(), name);
  if (named.port.value_or(0) != 0) return (wiring.*change)({named.node, *named.port});
  bool changed = false;
  for (const RecordedPort& port : lab.fabric().node(named.node)->ports) {
    changed |= (wiring.*change)({named.node, port.number});
  }
  return changed;
}

Sequel unplug(Lab& lab, Wiring& wiring, const Words& words) {
  if (change_cables(lab, words.at(0), wiring, &Wiring::unplug)) return {Sequel::trap};
  throw UsageError(fmt::format("'{}' has no cable to unplug", words[0]));
}

Sequel plug(Lab& lab, Wiring& wiring, const Words& words) {
  if (change_cables(lab, words.at(0), wiring, &Wiring::plug)) return {Sequel::trap};
  throw UsageError(fmt::format("'{}' has no unplugged cable to put back", words[0]));
}

Sequel recable(Lab& lab, Wiring& wiring, const Words& words) {
  const PortAddress one = find_socket(lab.fabric(), words.at(0));
  const PortAddress other = find_socket(lab.fabric(), words.at(1));
  if (one == other) throw UsageError("a cable needs two different ports");
  // A cable that moves keeps its speed, and a new adapter takes over that of the old.
  wiring.connect(one, other, lab.fabric().at(wiring.has_had_cable(one) ? one : other).link());
  return {Sequel::trap};
}

Sequel change_speed(Lab& lab, Wiring& wiring, const Words& words) {
  const auto link = parse_link_mode(words.at(1));
  if (!link) {
    throw UsageError(fmt::format("'{}' is not a width and speed, such as 1xSDR", words[1]));
  }
  const PortAddress port = find_cabled(lab.fabric(), words[0]);
  wiring.connect(port, *lab.fabric().at(port).peer, *link);
  return {Sequel::trap};
}

Sequel set_partitions(Lab& lab, Wiring&, const Words& words) {
  write_file(lab.folder() / "sa-database", "");
  write_file(lab.folder() / "partitions.conf", words.at(0));
  if (lab.master() != nullptr) lab.master()->forget_what_it_said();
  return {Sequel::reread, lab.master()};
}

// On top of the SM's own. Their paths start from `folder`.
void give_options(SmSetup& setup, const std::string& file, const std::string& folder) {
  if (file.empty()) return;
  setup.site = parse_sm_config({"", file}, folder);
  setup.settings = overlaid(setup.settings, setup.site.settings);
  if (setup.site.settings.contains("sm_priority")) setup.priority.reset();
}

// The words are an options file, its folder, and whether LIDs are given out anew.
Sequel restart_sms(Lab& lab, Wiring&, const Words& words) {
  for (SubnetManager& sm : lab.managers()) give_options(sm.setup, words.at(0), words.at(1));
  for (SubnetManager& sm : lab.managers()) sm.stop();
  lab.start(words.at(2).empty() ? SmOptions{} : SmOptions{{"reassign_lids", "TRUE"}});
  return {Sequel::none, lab.master()};
}

Sequel stop_sm(Lab& lab, Wiring&, const Words& words) {
  const std::string name = words.empty() ? "" : words[0];
  SubnetManager& sm = lab.sm_named(name);
  if (!sm.started()) throw UsageError(fmt::format("the SM at '{}' is not running", name));
  sm.stop();
  return {Sequel::election};
}

// The words are the SM's node, another program if any, an options file and its folder.
Sequel start_sm(Lab& lab, Wiring&, const Words& words) {
  SubnetManager& sm = lab.sm_named(words.at(0));
  if (!words.at(1).empty()) sm.setup.opensm = find_opensm(words[1]);
  give_options(sm.setup, words.at(2), words.at(3));
  sm.stop();
  lab.start_sm(sm);
  return {Sequel::election, &sm};
}

Sequel hand_over(Lab& lab, Wiring&, const Words& words) {
  const std::vector<Island> islands = islands_of(lab);
  if (islands.empty() || islands[0].sms.size() < 2) throw UsageError("no standby is running");
  SubnetManager& heir =
      words.empty() || words[0].empty() ? *islands[0].sms[1] : lab.sm_named(words[0]);
  if (heir.phase() != SmPhase::standby) {
    throw UsageError(fmt::format("the SM to take over is {}, not standby", to_text(heir.phase())));
  }
  islands[0].sms[0]->hand_over_to(heir);
  return {Sequel::election};
}

Sequel set_priority(Lab& lab, Wiring&, const Words& words) {
  const auto priority = parse_number(words.at(1));
  if (!priority || *priority > 15)
    throw UsageError(fmt::format("'{}' is not a priority from 0 to 15", words[1]));
  SubnetManager& sm = lab.sm_named(words[0]);
  sm.setup.priority = *priority;
  SubnetManager::reconfigure({&sm});
  return {Sequel::election};
}

Sequel set_faults(Lab& lab, Wiring&, const Words& names) {
  lab.set_faults(names);
  return {Sequel::none};
}

constexpr ControlAction actions[] = {
    {"unplug", "NODE[:PORT]", 1, 1, "Pull one cable, or all of a node's", unplug},
    {"plug", "NODE[:PORT]", 1, 1, "Put back what was unplugged", plug},
    {"link", "NODE[:PORT] NODE[:PORT]", 2, 2, "Cable two ports, pulling what they held", recable},
    {"slow", "NODE[:PORT] 1xSDR", 2, 2, "Change a link's width and speed", change_speed},
    {"partitions", "FILE", 1, 1, "Replace the partition file", set_partitions},
    {"restart-sm", "", 0, 0, "Restart OpenSM; takes --opensm-config, --reassign-lids", restart_sms},
    {"stop-sm", "[NODE]", 0, 1, "Kill that SM, or the master", stop_sm},
    {"start-sm", "NODE", 1, 1, "Start that SM anew; takes --opensm, --opensm-config", start_sm},
    {"handover", "[NODE]", 0, 1, "Have a standby swap priorities with the master", hand_over},
    {"priority", "NODE NUMBER", 2, 2, "Change that SM's sm_priority, and send SIGHUP",
     set_priority},
    {"fault", "[NAME...]", 0, SIZE_MAX, "Make these faults the active ones", set_faults},
    {"exec", "--host NODE -- COMMAND", 1, SIZE_MAX, "Run a command at another host", nullptr},
};

}  // namespace

const ControlAction& action_named(std::string_view name) {
  const auto* action = std::ranges::find(actions, name, &ControlAction::name);
  if (action != std::end(actions)) return *action;
  throw UsageError(fmt::format("there is no action '{}'. {}", name, action_help()));
}

std::string action_help() {
  std::string help = "One of:";
  for (const ControlAction& action : actions) {
    help += fmt::format("\n{:<29} {}", fmt::format("{} {}", action.name, action.operands),
                        action.effect);
  }
  return help;
}

}  // namespace ibconform::lab
