#include "tools/lab/drills/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "harness/base/text.h"

namespace ibconform::lab {
namespace {

std::vector<Step> for_each_switch(const std::vector<Step>& steps, const Cast& cast,
                                  std::vector<std::string> switches) {
  if (switches.empty()) {
    for (size_t tier = 1; tier <= std::max<size_t>(cast.tier_count(), 1); ++tier) {
      switches.push_back(fmt::format("@tier{}", tier));
    }
  }
  std::vector<Step> all;
  for (const std::string& name : switches) {
    bool named = false;
    for (const Step& step : steps) {
      for (Act& act : all.emplace_back(step).acts) {
        named |= std::ranges::count(act.operands, "@switch") > 0;
        std::ranges::replace(act.operands, "@switch", name);
      }
    }
    if (!named) break;
  }
  return all;
}

void require_players(const Act& act, const Cast& cast) {
  if (act.verb == Verb::split) cast.divide();
  if (act.verb == Verb::add_partitions) cast.nodes("@host");
  if (act.kind() == Operand::smp) cast.nodes(act.operands[0]);
  for (const std::string& name : act.operands) {
    if (act.kind() == Operand::sm) cast.sm(name);
    if (act.kind() == Operand::cable) cast.cable(name);
    if (act.kind() != Operand::node) continue;
    for (const Guid node : cast.nodes(name)) {
      const bool runs_sm = std::ranges::count(cast.sms(), node, &PortAddress::node) > 0;
      if (act.verb == Verb::replace && (runs_sm || cast.fabric().node(node)->is_switch())) {
        throw UsageError("only the adapter of a host without an SM can be replaced");
      }
    }
  }
  if (act.verb != Verb::swap) return;
  const PortAddress one = cast.cable(act.operands[0]);
  const PortAddress other = cast.cable(act.operands[1]);
  if (one == other || cast.fabric().at(one).peer == other) {
    throw UsageError("'swap' takes two different cables");
  }
}

}  // namespace

Drill planned(Drill drill, const Blueprint& blueprint, const PlanOptions& options) {
  const Cast cast(blueprint, drill.with_standby);
  unsigned seed = options.seed;
  for (const Step& step : for_each_switch(std::exchange(drill.steps, {}), cast, options.lose)) {
    if (step.acts[0].verb == Verb::random) {
      const size_t count = parse_number(step.acts[0].operands[0]).value();
      std::ranges::move(random_steps(cast, count, seed++), std::back_inserter(drill.steps));
    } else {
      try {
        for (const Act& act : step.acts) require_players(act, cast);
      } catch (const UsageError& error) {
        throw drill.error_at(step, error.what());
      }
      drill.steps.push_back(step);
    }
    if (drill.steps.size() > most_steps) {
      throw drill.error_at(step, fmt::format("a drill may have {} steps", most_steps));
    }
  }
  return drill;
}

}  // namespace ibconform::lab
