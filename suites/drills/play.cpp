#include "suites/drills/play.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/inventory/diff/side.h"
#include "harness/results/drills.h"
#include "harness/routing/comparison.h"
#include "suites/drills/inspector.h"

namespace ibconform::drills {
namespace {

class Player {
 public:
  Player(const lab::Drill& drill, const Setting& setting)
      : drill_(drill),
        setting_(setting),
        stage_(setting.blueprint, drill, setting.lab, setting.old),
        inspector_(stage_, setting),
        account_{drill.name, drill.about} {}

  Report play() {
    const auto began = Clock::now();
    record("before the first step", confirmed(stage_.start(), [&] { return inspector_.first(); }));
    if (!account_.failed) {
      first_ = last_.scene;
      cases_.clear();
      prefer_trunks_of_trees();
    }
    for (const lab::Step& step : drill_.steps) {
      if (!account_.failed) play_step(step);
    }
    if (!account_.failed && !stage_.is_as_at_first()) play_step(lab::parse_step("undo"));
    return report(std::chrono::duration<double>(Clock::now() - began).count());
  }

 private:
  CaseResult blank_case(Invariant invariant) const {
    return {.check = check_for(invariant), .variant = drill_.name, .verdict = Verdict::pass};
  }

  Verdict worst_of(const Breaches& breaches) const {
    Verdict worst = Verdict::pass;
    for (const auto& [invariant, findings] : breaches) {
      const CaseResult result = blank_case(invariant);
      for (const Finding& finding : findings) {
        worst = std::max(worst, weight_of(finding, result, setting_.deviations));
      }
    }
    return worst;
  }

  // OpenSM does some of its work after it has logged that the subnet is up, and sees some changes
  // only at its next light sweep. So a breach counts once it has lasted.
  Inspection confirmed(std::optional<lab::Unrest> unrest,
                       const std::function<Inspection()>& inspect) {
    constexpr auto lasting = std::chrono::milliseconds(2500);
    const auto began = Clock::now();
    for (int attempt = 1; !unrest; ++attempt) {
      Inspection inspection = inspect();
      const Verdict worst = worst_of(inspection.breaches);
      if (worst <= Verdict::known || (worst == Verdict::warning && attempt > 1) ||
          (attempt > 3 && Clock::now() > began + lasting)) {
        return inspection;
      }
      const auto resume = Clock::now() + attempt * attempt * std::chrono::milliseconds(30);
      lab::wait_until("the SM", std::chrono::hours(1), [&] { return Clock::now() > resume; });
      unrest = stage_.settle();
    }
    lab::Scene scene = stage_.scene();
    Breaches breaches = breaches_of(*unrest, scene.hardware, setting_.changes.names);
    return {std::move(scene), std::move(breaches)};
  }

  void record(const std::string& moment, Inspection inspection) {
    account_.failed = counts_as_failure(worst_of(inspection.breaches), setting_.strict);
    for (auto& [invariant, findings] : inspection.breaches) {
      CaseResult& result = cases_.try_emplace(invariant, blank_case(invariant)).first->second;
      for (Finding& finding : findings) {
        finding.object = moment + ": " + finding.object;
        result.findings.push_back(std::move(finding));
      }
    }
    if (!inspection.routes) inspection.routes = std::move(last_.routes);
    last_ = std::move(inspection);
  }

  void prefer_trunks_of_trees() {
    std::map<Lid, Guid> switches;
    for (const RecordedNode& node : first_.hardware.nodes) {
      if (node.is_switch()) switches[node.ports[0].lid] = node.guid;
    }
    std::set<PortAddress> ends;
    for (const auto& [mlid, tree] : last_.routes->trees()) {
      for (const PortId exit : tree.exits) ends.insert({switches[exit.lid], exit.port});
    }
    stage_.cast().prefer_trunks(ends);
  }

  std::vector<std::string> hosts_cut_off(const lab::Scene& now) const {
    const diffing::Side side(first_.hardware, first_.hardware, setting_.changes.names);
    std::vector<std::string> names;
    for (const auto& [port, host] : first_.hosts) {
      if (!first_.present.contains(port) || now.present.contains(port)) continue;
      const RecordedNode& node = first_.hardware.owner(port);
      names.push_back(side.name(node) + (node.port_count > 1 ? fmt::format(":{}", port.port) : ""));
    }
    std::ranges::sort(names);
    return names;
  }

  // With the node or cable in place of a role that the fabric had several players for.
  std::string text_of(lab::Step step) {
    const lab::Cast& cast = stage_.cast();
    const diffing::Side side(cast.fabric(), cast.fabric(), setting_.changes.names);
    const auto name = [&](Guid node) {
      const std::string described = side.name(*cast.fabric().node(node));
      return described.empty() ? to_text(node) : described;
    };
    for (lab::Act& act : step.acts) {
      for (std::string& role : act.operands) {
        if (!role.starts_with('@') || role == "@master" || role == "@standby") continue;
        if (act.kind() == lab::Operand::cable) {
          const PortAddress end = cast.cable(role);
          role = fmt::format("{}:{}", name(end.node), end.port);
        } else if (act.kind() == lab::Operand::node) {
          const std::vector<Guid> nodes = cast.nodes(role);
          role = nodes.size() == 1 ? name(nodes[0]) : count_of(nodes.size(), "host");
        }
      }
    }
    return step.text();
  }

  void play_step(const lab::Step& step) {
    const lab::Effect effect = stage_.perform(step);
    Inspection now =
        confirmed(effect.unrest, [&] { return inspector_.after(effect, last_.scene); });
    StepAccount cost{text_of(step), stage_.master() != nullptr, effect.sa_away};
    if (cost.has_sm) cost.hosts_cut_off = hosts_cut_off(now.scene);
    if (now.routes) {
      const routing::Movement movement = moved_routes(*last_.routes, *now.routes);
      cost.routes = movement.routes;
      cost.routes_moved = movement.routes_moved;
    }
    account_.steps.push_back(std::move(cost));
    record(fmt::format("step {} ({})", account_.steps.size(), account_.steps.back().event),
           std::move(now));
  }

  Report report(double seconds) {
    Report report{.command = "rehearse", .results = {facts_of_this_host()}};
    for (auto& [invariant, result] : cases_) {
      const auto gap = inspector_.gaps().find(invariant);
      if (gap != inspector_.gaps().end()) {
        result.verdict = Verdict::skipped;
        result.reason = gap->second;
      } else if (account_.failed && account_.steps.size() < drill_.steps.size()) {
        result.verdict = Verdict::skipped;
        result.reason = "a failure ended the drill early";
      }
      judge(result, setting_.deviations);
      result.seconds = seconds / static_cast<double>(cases_.size());
      report.results.cases.push_back(std::move(result));
    }
    report.results.facts.requests = inspector_.requests();
    report.drills = std::make_shared<DrillReport>(DrillReport{{account_}});
    return report;
  }

  const lab::Drill& drill_;
  const Setting& setting_;
  lab::Stage stage_;
  Inspector inspector_;
  DrillAccount account_;
  std::map<Invariant, CaseResult> cases_;
  lab::Scene first_;
  Inspection last_;
};

}  // namespace

Report play(const lab::Drill& drill, const Setting& setting) {
  return Player(drill, setting).play();
}

}  // namespace ibconform::drills
