#include "tools/lab/model/scenarios.h"

#include <algorithm>
#include <set>

namespace ibconform::lab {
namespace {

constexpr EmbeddedFile scenario_files[] = {
#include "scenarios.inc"
};

bool read_scenario_file(Scenario& scenario, const std::string& name);

void read_scenario_line(Scenario& scenario, const std::string& keyword, const std::string& rest) {
  const std::map<std::string, std::vector<std::string>*> globs{{"checks", &scenario.checks},
                                                               {"except", &scenario.excepted},
                                                               {"insist", &scenario.insisted},
                                                               {"advice", &scenario.advised},
                                                               {"drills", &scenario.drills}};
  if (globs.contains(keyword)) {
    for (const std::string_view word : parts_of(rest, " ")) globs.at(keyword)->emplace_back(word);
  } else if (keyword == "rank") {
    scenario.rank = std::stoul(rest);
  } else if (keyword == "since") {
    scenario.since = rest;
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

bool read_scenario_file(Scenario& scenario, const std::string& name) {
  return read_statements(scenario_files, name,
                         std::bind_front(read_scenario_line, std::ref(scenario)));
}

// An SM keeps the LID that it finds on a port, if the LMC lets it.
void promise_addresses(RecordedNode& node, const SmOptions& settings) {
  const bool has_lmc =
      !node.is_switch() || (settings.is_on("lmc_esp0") &&
                            node.switch_settings.get(SwitchInfoRecord::enhanced_port0) == true);
  for (RecordedPort& port : node.ports) {
    if (!node.is_end_port(port.number)) continue;
    port.lmc = has_lmc ? settings.number("lmc") : 0;
    if (raw(port.lid) % (1U << port.lmc) != 0) port.lid = {};
  }
}

bool may_renumber(const Blueprint& blueprint) {
  const SmOptions& settings = blueprint.settings;
  return settings.is_on("reassign_lids") || settings.is_on("lmc_esp0") ||
         settings.number("lmc") > 2 || blueprint.files.contains("sm-files/guid2lid");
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
    if (scenario.engine.empty()) scenario.engine = scenario.blueprint.settings.first_engine();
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
  promised.subnet_prefix = blueprint.settings.number("subnet_prefix");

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

  const uint8_t priority = blueprint.settings.number("sm_priority");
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
