#include "suites/drills/play.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/inventory/diff/side.h"
#include "harness/routing/comparison.h"
#include "harness/trials/drills.h"
#include "suites/drills/doubts.h"
#include "suites/drills/inspector.h"
#include "suites/drills/option_remedies.h"
#include "tools/lab/drills/option_trials.h"

namespace ibconform::drills {
namespace {

constexpr int most_inspections = 12;

class Player {
 public:
  Player(const lab::Drill& drill, const Setting& setting)
      : drill_(drill),
        setting_(setting),
        complaints_(lab::try_options(drill, setting.blueprint, setting.lab)),
        stage_(setting.blueprint, drill, setting.lab, setting.old),
        inspector_(stage_, setting),
        account_{drill.name, drill.about} {}

  Report play() {
    const auto began = Clock::now();
    begin();
    for (const lab::Step& step : drill_.steps) {
      if (!account_.failed) play_step(step);
    }
    if (!account_.failed && !stage_.is_as_at_first()) play_step(lab::parse_step("undo"));
    warn_of_unread_options();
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

  // What is wrong already is reported once, and the drill goes on if the SM is up.
  void begin() {
    const std::optional<lab::Unrest> unrest = stage_.start();
    Inspection first = confirmed(unrest, [&] { return inspector_.first(); });
    const bool is_up = first.routes && first.breaches[Invariant::settles].empty();
    for (auto& [invariant, findings] : first.breaches) {
      for (const Finding& finding : findings) wrong_at_first_.insert(key_of(invariant, finding));
      if (!setting_.advises_a_site) std::erase_if(findings, std::mem_fn(&Finding::advisory));
    }
    record({}, std::move(first));
    account_.failed = !is_up;
    if (!is_up) return;
    first_ = last_.scene;
    std::erase_if(cases_, [](const auto& entry) { return entry.second.findings.empty(); });
    prefer_trunks_of_trees();
  }

  CaseResult& case_of(Invariant invariant) {
    return cases_.try_emplace(invariant, blank_case(invariant)).first->second;
  }

  Inspection weighed(const std::function<Inspection()>& inspect, Doubts& doubts) {
    Doubts::Work work{.before = stage_.lab().sm_traffic().changes()};
    work.was_sweeping = stage_.master() != nullptr && stage_.master()->phase() != lab::SmPhase::up;
    Inspection inspection = inspect();
    work.after = stage_.lab().sm_traffic().changes();
    for (auto& entry : inspection.breaches) {
      std::erase_if(entry.second, [&](const Finding& finding) {
        if (!setting_.advises_a_site && finding.symptom == reassigned_symptom) return true;
        return wrong_at_first_.contains(key_of(entry.first, finding));
      });
    }
    doubts.weigh(inspection.breaches, work);
    return inspection;
  }

  void conclude(const Doubts& doubts, Inspection& inspection) {
    for (const auto& [invariant, findings] : doubts.unexplained()) {
      std::ranges::copy(findings, std::back_inserter(inspection.breaches[invariant]));
    }
    for (const auto& [invariant, findings] : doubts.mended()) {
      forgiven_ += findings.size();
      case_of(invariant).reason =
          fmt::format("held once the SM had done its work; until then, {}: {}", findings[0].object,
                      findings[0].symptom);
    }
  }

  // OpenSM sees some changes only at its next light sweep, so a breach counts once it has lasted.
  // After a failure it takes two good inspections to show that it is over.
  Inspection confirmed(std::optional<lab::Unrest> unrest,
                       const std::function<Inspection()>& inspect) {
    constexpr auto lasting = std::chrono::milliseconds(2500);
    const auto began = Clock::now();
    Doubts doubts;
    Verdict previous = Verdict::pass;
    for (int attempt = 1; !unrest; ++attempt) {
      Inspection inspection = weighed(inspect, doubts);
      const Verdict worst = worst_of(inspection.breaches);
      const bool is_good = worst <= (attempt == 1 ? Verdict::known : Verdict::warning);
      const bool has_lasted =
          !is_good && previous == worst && attempt > 3 && Clock::now() > began + lasting;
      if ((is_good && previous <= Verdict::warning) || has_lasted || attempt == most_inspections ||
          worst_of(doubts.unexplained()) == Verdict::fail) {
        conclude(doubts, inspection);
        return inspection;
      }
      previous = worst;
      const auto resume =
          Clock::now() + (is_good ? 0 : attempt * attempt) * std::chrono::milliseconds(30);
      lab::wait_until("the SM", std::chrono::hours(1), [&] { return Clock::now() > resume; });
      unrest = stage_.settle();
    }
    lab::Scene scene = stage_.scene();
    Breaches breaches = breaches_of(*unrest, scene.hardware, setting_.changes.names);
    return {std::move(scene), std::move(breaches)};
  }

  void record(const DrillStep& step, Inspection inspection) {
    account_.failed = counts_as_failure(worst_of(inspection.breaches), setting_.strict);
    const lab::SubnetManager* sm = stage_.master();
    const SmOptions& settings = (sm != nullptr ? *sm : stage_.lab().first_sm()).setup.settings;
    for (auto& [invariant, findings] : inspection.breaches) {
      CaseResult& result = case_of(invariant);
      for (Finding& finding : findings) {
        finding.step = step;
        blame_options(settings, invariant, finding);
        result.findings.push_back(std::move(finding));
      }
    }
    inspector_.accept(inspection.scene);
    if (!inspection.routes) inspection.routes = std::move(last_.routes);
    last_ = std::move(inspection);
  }

  void add_complaints(const lab::Step& step, Breaches& breaches) const {
    if (!step.has(lab::Verb::set)) return;
    std::vector<Finding>& findings = breaches[Invariant::configuration];
    if (account_.steps.size() >= complaints_.size()) return;
    for (lab::Complaint complaint : complaints_[account_.steps.size()]) {
      std::ranges::replace(complaint.problem, '\n', ' ');
      findings.push_back({.symptom = "configuration not followed",
                          .object = printable(complaint.place),
                          .expected = "that the candidate follows it",
                          .actual = printable(complaint.problem),
                          .advisory = complaint.kind == lab::Complaint::Kind::caution});
    }
  }

  void warn_of_unread_options() {
    if (account_.failed || !setting_.advises_a_site) return;
    for (const std::string& option : stage_.options().unread()) {
      case_of(Invariant::configuration)
          .findings.push_back({.symptom = "an option was never in force",
                               .object = printable(option),
                               .expected = "that an SM starts after it is set",
                               .actual = "OpenSM reads it only as it starts",
                               .advisory = true});
    }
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

  std::vector<std::string> hosts_cut_off() {
    const diffing::Side side(first_.hardware, first_.hardware, setting_.changes.names);
    std::vector<PortAddress> hosts;
    for (const auto& [port, host] : first_.hosts) {
      if (first_.present.contains(port)) hosts.push_back(port);
    }
    std::vector<std::string> names;
    for (const PortAddress port : stage_.cut_off(hosts)) {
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
    StepAccount cost{text_of(step), stage_.master() != nullptr, effect.sa_away, hosts_cut_off()};
    add_complaints(step, now.breaches);
    if (now.routes) {
      const routing::Movement movement = moved_routes(*last_.routes, *now.routes);
      cost.routes = movement.routes;
      cost.routes_moved = movement.routes_moved;
    }
    account_.steps.push_back(std::move(cost));
    record({account_.steps.size(), account_.steps.back().event}, std::move(now));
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
    report.results.facts.forgiven = forgiven_;
    report.results.facts.requests = inspector_.requests();
    report.drills = std::make_shared<DrillReport>(DrillReport{{account_}});
    return report;
  }

  const lab::Drill& drill_;
  const Setting& setting_;
  std::vector<std::vector<lab::Complaint>> complaints_;  // By step.
  lab::Stage stage_;
  Inspector inspector_;
  DrillAccount account_;
  std::map<Invariant, CaseResult> cases_;
  std::set<BreachKey> wrong_at_first_;
  size_t forgiven_ = 0;
  lab::Scene first_;
  Inspection last_;
};

}  // namespace

Report play(const lab::Drill& drill, const Setting& setting) {
  return Player(drill, setting).play();
}

}  // namespace ibconform::drills
