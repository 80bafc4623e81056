#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/base/text.h"
#include "harness/inventory/capture/assembly.h"
#include "harness/inventory/capture/capture.h"
#include "harness/inventory/lookup/node_names.h"
#include "harness/results/run_steps.h"
#include "harness/runner/run.h"
#include "tools/ibconform/cli/obstacles.h"

namespace ibconform {
namespace {

// A host's name stands for all its adapters, as long as it can mean only one SM.
std::set<Guid> ports_named(const Inventory& fabric, const ExpectedMaster& expected,
                           const std::vector<SurveyedSm>& sms) {
  const Naming naming{"the fabric", expected.names};
  const std::vector<Named> nodes = find_nodes(fabric, expected.name, naming);
  std::set<Guid> ports;
  std::set<std::string> descriptions;
  for (const Named& named : nodes) {
    const RecordedNode& node = *fabric.node(named.node);
    descriptions.insert(shown_name(node, expected.names));
    for (const RecordedPort& port : node.ports) {
      if (named.port.value_or(port.number) == port.number) ports.insert(port.guid);
    }
  }
  const auto is_named = [&](const SurveyedSm& sm) { return ports.contains(sm.guid); };
  // This throws the list of candidates.
  if (descriptions.size() < nodes.size() || std::ranges::count_if(sms, is_named) > 1)
    find_node(fabric, expected.name, naming);
  return ports;
}

std::set<Guid> expected_ports(Fabric& fabric, const ExpectedMaster& expected,
                              const std::vector<SurveyedSm>& sms, bool last_look) {
  Inventory live;
  Assembly(live, false).add_nodes(fabric.all<NodeRecord>());
  try {
    try {
      return ports_named(live, expected, sms);
    } catch (const UsageError&) {
      if (!expected.record) throw;
      return ports_named(*expected.record, expected, sms);
    }
  } catch (const UsageError& error) {
    if (!last_look && !viewpoint_of(fabric.client()).sees_every_port()) return {};
    throw UsageError(fmt::format("--expect-master: {}", error.what()));
  }
}

}  // namespace

WrongMaster::WrongMaster(const Subject& master, const std::string& expected)
    : runtime_error(fmt::format("the master is {}, not {}", master, printable(expected))),
      finding_{.symptom = "another SM is master",
               .object = master,
               .expected = printable(expected),
               .actual = master.text()} {}

Results WrongMaster::results() const {
  return {.facts = facts_of_this_host(),
          .cases = {{.check = run_step::master, .verdict = Verdict::fail, .findings = {finding_}}},
          .incomplete = "nothing else is checked under another master"};
}

std::optional<WrongMaster> ExpectedMaster::judge(Fabric& fabric, const std::vector<SurveyedSm>& sms,
                                                 bool last_look) const {
  const std::set<Guid> ports = expected_ports(fabric, *this, sms, last_look);
  for (const SurveyedSm& sm : sms) {
    if (sm.state == SmState::master && !ports.contains(sm.guid))
      return WrongMaster(fabric.label(sm.lid), name);
  }
  return std::nullopt;
}

}  // namespace ibconform
