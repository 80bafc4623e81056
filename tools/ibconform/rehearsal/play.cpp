#include "tools/ibconform/rehearsal/play.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/diagnosis/remedies.h"
#include "harness/inventory/diff/side.h"
#include "harness/routing/comparison.h"
#include "harness/runner/drill_run.h"
#include "harness/trials/drills.h"
#include "tools/ibconform/rehearsal/candidate.h"
#include "tools/ibconform/rehearsal/step_words.h"
#include "tools/lab/access/access.h"
#include "tools/lab/drills/option_trials.h"

namespace ibconform {
namespace {

class Player {
 public:
  Player(const lab::Drill& drill, const DrillSetting& setting)
      : drill_(drill),
        names_(setting.run.diff_options->names),
        complaints_(lab::try_options(drill, setting.blueprint, setting.lab)),
        stage_(setting.blueprint, drill, setting.lab, setting.old),
        moment_{setting.is_of_scenario, setting.engine_is_a_guess, stage_.cast().witness()},
        run_(drill.name, with_lab(setting.run)),
        account_{drill.name, drill.about, drill.from_old} {}

  Report play() && {
    const auto began = Clock::now();
    begin();
    for (const lab::Step& step : drill_.steps) {
      if (!account_.failed) play_step(step);
    }
    if (!account_.failed && !stage_.is_as_at_first()) play_step(lab::parse_step("undo"));
    if (!account_.failed && !moment_.is_of_scenario) warn_of_unread_options();
    Results results = std::move(run_).conclude(account_.steps.size() < drill_.steps.size());
    if (!is_sm_understood_) withhold_configuration(results);
    const std::chrono::duration<double> time = Clock::now() - began;
    for (CaseResult& result : results.cases) result.seconds = (time / results.cases.size()).count();
    return {.command = "rehearse",
            .results = std::move(results),
            .drills = std::make_shared<DrillReport>(DrillReport{{account_}})};
  }

 private:
  RunOptions with_lab(RunOptions options) {
    options.lab = lab::access_to(stage_.lab(), &moment_);
    return options;
  }

  void look_until_sure() {
    for (;;) {
      moment_.sm_work = stage_.lab().sm_traffic().changes();
      moment_.was_sweeping =
          stage_.master() != nullptr && stage_.master()->phase() != lab::SmPhase::up;
      moment_.now = stage_.scene();
      if (moment_.step == 0) moment_.first = moment_.now;
      moment_.routes.reset();
      const std::optional<Clock::duration> pause = run_.look();
      if (!pause) return blame_options(moment_.now.sm, run_.breaches());
      const auto resume = Clock::now() + *pause;
      lab::wait_until("the SM", std::chrono::hours(1), [&] { return Clock::now() > resume; });
      moment_.effect.unrest = stage_.settle();
    }
  }

  // Whatever is wrong already, the drill goes on if the SM is up.
  void begin() {
    moment_.effect.unrest = stage_.start();
    is_sm_understood_ = lab::is_understood(lab::remarks_in(stage_.lab().first_sm().said()));
    look_until_sure();
    account_.failed = !moment_.routes || !run_.breaches()["drill.settles"].empty();
    run_.end_step({});
    if (account_.failed) return;
    run_.forget_passes();
    routes_ = first_routes_ = std::move(moment_.routes);
    joined_ = joined_ports();
    prefer_trunks_of_trees();
  }

  void play_step(const lab::Step& step) {
    ++moment_.step;
    moment_.before = std::move(moment_.now);
    moment_.effect = stage_.perform(step);
    look_until_sure();
    if (step.has(lab::Verb::set)) add_complaints(run_.breaches()["drill.configuration"]);
    const lab::Step named = with_players(step);
    StepAccount cost{.event = named.text(),
                     .in_words = in_words(named),
                     .has_sm = stage_.master() != nullptr,
                     .new_master = has_new_master(),
                     .sa_away = moment_.effect.sa_away,
                     .hosts = count_losses()};
    if (moment_.routes) {
      const routing::Movement movement = moved_routes(*routes_, *moment_.routes);
      cost.routes = movement.routes;
      cost.routes_moved = movement.routes_moved;
      routes_ = std::move(moment_.routes);
      cost.bandwidth = bandwidth_left(*first_routes_, *routes_);
    }
    account_.failed = run_.end_step({moment_.step, cost.event});
    account_.steps.push_back(std::move(cost));
  }

  void add_complaints(std::vector<Finding>& findings) const {
    if (moment_.step > complaints_.size()) return;
    for (lab::Complaint complaint : complaints_[moment_.step - 1]) {
      std::ranges::replace(complaint.problem, '\n', ' ');
      findings.push_back(finding_of(complaint));
    }
  }

  void withhold_configuration(Results& results) const {
    const auto sets = [](const lab::Step& step) { return step.has(lab::Verb::set); };
    for (CaseResult& result : results.cases) {
      if (result.check.id == "drill.configuration" && std::ranges::any_of(drill_.steps, sets)) {
        withhold_pass(result, "what the SM objects to in a drill's options", results.notes);
      }
    }
  }

  void warn_of_unread_options() {
    for (const std::string& option : stage_.options().unread()) {
      run_.case_of("drill.configuration")
          .findings.push_back({.symptom = "an option was never in force",
                               .object = printable(option),
                               .expected = "that an SM starts after it is set",
                               .actual = "OpenSM reads it only as it starts",
                               .advisory = true});
    }
  }

  void prefer_trunks_of_trees() {
    std::map<Lid, Guid> switches;
    for (const RecordedNode& node : moment_.first.hardware.nodes) {
      if (node.is_switch()) switches[node.ports[0].lid] = node.guid;
    }
    std::set<PortAddress> ends;
    for (const auto& [mlid, tree] : routes_->trees()) {
      for (const PortId exit : tree.exits) ends.insert({switches[exit.lid], exit.port});
    }
    stage_.cast().prefer_trunks(ends);
  }

  bool has_new_master() const {
    return !moment_.before.parts.empty() && !moment_.now.parts.empty() &&
           moment_.before.master() != moment_.now.master();
  }

  std::set<PortAddress> joined_ports() {
    std::set<PortAddress> ports = moment_.first.present;
    for (const PortAddress lost : stage_.cut_off({ports.begin(), ports.end()})) ports.erase(lost);
    return ports;
  }

  // Only those of this step.
  HostLosses count_losses() {
    const std::set<PortAddress> had = std::exchange(joined_, joined_ports());
    std::set<PortAddress> lost;
    std::ranges::set_difference(had, joined_, std::inserter(lost, lost.end()));
    const Inventory& fabric = moment_.first.hardware;
    return host_losses(fabric, HostIndex(fabric, names_), names_, had, lost);
  }

  // With the node or cable in place of a role that the fabric had several players for.
  lab::Step with_players(lab::Step step) {
    const lab::Cast& cast = stage_.cast();
    const diffing::Side side(cast.fabric(), cast.fabric(), names_);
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
    return step;
  }

  const lab::Drill& drill_;
  const NameMap& names_;
  std::vector<std::vector<lab::Complaint>> complaints_;  // By step.
  lab::Stage stage_;
  lab::Moment moment_;
  DrillRun run_;
  DrillAccount account_;
  bool is_sm_understood_ = true;
  std::optional<routing::Graph> routes_;  // The last that were read.
  std::optional<routing::Graph> first_routes_;
  std::set<PortAddress> joined_;  // The end ports that the last step left on the fabric.
};

}  // namespace

Report play(const lab::Drill& drill, const DrillSetting& setting) {
  return Player(drill, setting).play();
}

}  // namespace ibconform
