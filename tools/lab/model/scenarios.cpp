#include "tools/lab/model/scenarios.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "harness/base/text.h"

namespace ibconform::lab {
namespace {

constexpr EmbeddedFile scenario_files[] = {
#include "scenarios.inc"
};

void add_globs(std::vector<std::string>& globs, const std::string& rest) {
  std::istringstream words(rest);
  for (std::string word; words >> word;) globs.push_back(word);
}

bool read_scenario_file(Scenario& scenario, const std::string& name);

void read_scenario_line(Scenario& scenario, const std::string& keyword, const std::string& rest) {
  if (keyword == "rank") {
    scenario.rank = std::stoul(rest);
  } else if (keyword == "since") {
    scenario.since = rest;
  } else if (keyword == "checks") {
    add_globs(scenario.checks, rest);
  } else if (keyword == "except") {
    add_globs(scenario.excepted, rest);
  } else if (keyword == "insist") {
    add_globs(scenario.insisted, rest);
  } else if (keyword == "advice") {
    add_globs(scenario.advised, rest);
  } else if (keyword == "drills") {
    add_globs(scenario.drills, rest);
  } else if (keyword == "tolerate") {
    scenario.tolerated.push_back(rest);
  } else if (keyword == "routed-by") {
    scenario.engine = rest;
  } else if (keyword == "without-key") {
    scenario.with_key = false;
  } else if (keyword == "exhaustive") {
    scenario.exhaustive = true;
  } else if (keyword != "include" || !read_scenario_file(scenario, rest + ".part")) {
    apply_statement(scenario.blueprint, keyword, rest);
  }
}

// Returns whether there is such a file.
bool read_scenario_file(Scenario& scenario, const std::string& name) {
  const auto* embedded = std::ranges::find(scenario_files, name, &EmbeddedFile::name);
  if (embedded == std::end(scenario_files)) return false;
  const TextFile file{name, std::string(embedded->content)};
  for (auto [number, rest] : file.lines()) {
    try {
      const std::string keyword(take_word(rest));
      read_scenario_line(scenario, keyword, std::string(rest));
    } catch (const std::exception& error) {
      throw file.error_at(number, error.what());
    }
  }
  return true;
}

std::string first_engine_in(const SmSettings& settings) {
  const auto list = settings.find("routing_engine");
  return list == settings.end() ? "minhop" : list->second.substr(0, list->second.find(','));
}

bool is_switched_on(const SmSettings& settings, const std::string& option) {
  return settings.contains(option) && settings.at(option) == "TRUE";
}

// An SM keeps the LID that it finds on a port, if the LMC lets it.
void promise_addresses(RecordedNode& node, const SmSettings& settings) {
  const bool has_lmc =
      !node.is_switch() || (is_switched_on(settings, "lmc_esp0") &&
                            node.switch_settings.get(SwitchInfoRecord::enhanced_port0) == true);
  for (RecordedPort& port : node.ports) {
    if (!node.is_end_port(port.number)) continue;
    port.lmc = has_lmc ? number_in(settings, "lmc", 0) : 0;
    if (raw(port.lid) % (1U << port.lmc) != 0) port.lid = {};
  }
}

bool may_renumber(const Blueprint& blueprint) {
  const SmSettings& settings = blueprint.settings;
  return is_switched_on(settings, "reassign_lids") || is_switched_on(settings, "lmc_esp0") ||
         number_in(settings, "lmc", 0) > 2 || blueprint.files.contains("sm-files/guid2lid");
}

}  // namespace

std::vector<Scenario> built_in_scenarios() {
  std::vector<Scenario> all;
  for (const EmbeddedFile& file : scenario_files) {
    if (!file.name.ends_with(".scenario")) continue;
    Scenario& scenario = all.emplace_back();
    scenario.name = file.name.substr(0, file.name.find('.'));
    read_scenario_file(scenario, std::string(file.name));
    fill_in_hardware(scenario.blueprint.fabric);
    if (scenario.engine.empty()) scenario.engine = first_engine_in(scenario.blueprint.settings);
  }
  std::ranges::stable_sort(all, {}, &Scenario::rank);
  return all;
}

std::vector<TextFile> drills_of_scenarios() {
  std::vector<TextFile> drills;
  for (const auto& [name, content] : scenario_files) {
    if (!name.ends_with(".drill")) continue;
    drills.push_back({std::string(name.substr(0, name.find('.'))), std::string(content)});
  }
  return drills;
}

Inventory inventory_promised_by(const Blueprint& blueprint) {
  Inventory promised = blueprint.fabric;
  promised.origin = "the scenario";
  promised.knows = {.sa_records = false, .hidden_cables = false};
  promised.subnet_prefix = number_in(blueprint.settings, "subnet_prefix", link_local_prefix);

  std::set<Guid> reached;
  for (const PortAddress port : end_ports_reached_from(promised, blueprint.sm)) {
    reached.insert(port.node);
  }
  std::erase_if(promised.nodes,
                [&](const RecordedNode& node) { return !reached.contains(node.guid); });
  for (RecordedNode& node : promised.nodes) {
    promise_addresses(node, blueprint.settings);
    std::erase_if(node.ports,
                  [](const RecordedPort& port) { return !port.peer && port.number != 0; });
    for (RecordedPort& port : node.ports) {
      port.state = PortState::active;
      if (may_renumber(blueprint)) port.lid = {};
    }
  }

  const uint8_t priority = number_in(blueprint.settings, "sm_priority", 0);
  std::vector<RecordedSm> sms{{blueprint.fabric.at(blueprint.sm).guid, priority}};
  for (const Standby& standby : standbys_to_run(blueprint)) {
    sms.push_back({blueprint.fabric.at(standby.port).guid, standby.priority.value_or(priority / 2),
                   SmState::standby});
  }
  promised.sms = std::move(sms);
  promised.sort();
  return promised;
}

}  // namespace ibconform::lab
