#include "tools/ibconform/rehearsal/failure_play.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/interrupt.h"
#include "harness/fabric/live_routes.h"
#include "harness/intent/after_failure.h"
#include "harness/inventory/capture/capture.h"
#include "tools/lab/events/wiring.h"

namespace ibconform {
namespace {

// The SM sweeps when it is told to and only then: once for each change, and with no wait for a trap
// that it may ignore. Whether it notices failures, and how a standby takes over, is for drills.
lab::Blueprint twin_for(const Loss& loss, lab::Blueprint twin) {
  twin.settings = overlaid(twin.settings, {{"sweep_on_trap", "FALSE"}, {"sweep_interval", "0"}});
  twin.standbys.clear();
  twin.sm = loss.sm.value_or(twin.sm);
  return twin;
}

// With no SM, the switches go on with the tables that they have.
routing::Parts left_of(routing::Parts parts, const Loss& loss) {
  std::set<Lid> gone;
  std::set<PortId> cut;
  for (const routing::End& end : parts.ends) {
    if (loss.gone.contains({end.node_guid, end.is_switch() ? uint8_t{0} : end.port}))
      gone.insert(end.lid);
    if (end.node_guid == loss.at.node) cut.insert({end.lid, loss.at.port});
  }
  std::erase_if(parts.ends, [&](const routing::End& end) { return gone.contains(end.lid); });
  std::erase_if(parts.tables, [&](const auto& table) { return gone.contains(table.first); });
  std::erase_if(parts.cables, [&](const routing::Cable& cable) {
    const auto is_dead = [&](PortId end) { return gone.contains(end.lid) || cut.contains(end); };
    if (!is_dead(cable.one) && !is_dead(cable.other)) return false;
    parts.down.insert(parts.down.end(), {cable.one, cable.other});
    return true;
  });
  return parts;
}

// What went wrong, or nothing.
std::string problem_in(const std::function<void()>& work) {
  return in_one_line(trouble_in(work).value_or(""));
}

class LossPlayer {
 public:
  LossPlayer(const Loss& first, const Choosing& setting, const intent::Intent* meant,
             const std::string& label)
      : setting_(setting),
        meant_(meant),
        lab_(twin_for(first, setting.twin), setting.options_for(label)),
        wiring_(lab_, {}),
        sm_(lab_.managers().front()) {
    const auto began = lab::Clock::now();
    lab_.start();
    sm_.setup.patience = std::chrono::ceil<std::chrono::seconds>(std::chrono::seconds(20) +
                                                                 20 * (lab::Clock::now() - began));
    before_ = read_routes(lab_, setting.site, setting.name_map);
    if (meant != nullptr) record_ = capture_inventory(session()->fabric);
  }

  Failure play(const Loss& loss) {
    Failure failure = loss.failure;
    if (!loss.sm) {
      failure.not_judged = problem_in([&] { judge_unmanaged(loss, failure); });
      return failure;
    }
    sm_.forget_what_it_said();
    if (loss.far) {
      wiring_.set_cut(loss.at, true);
    } else {
      wiring_.set_power(loss.at.node, false);
    }
    failure.sm_trouble = problem_in([&] { sweep(failure.sm == SmFate::standby_takes_over); });
    if (failure.sm_trouble.empty())
      failure.not_judged = problem_in([&] { judge_managed(loss, failure); });
    return failure;
  }

  // Returns whether the twin is fit for another. A link that comes up has OpenSM route afresh.
  bool mend() {
    wiring_.restore();
    return problem_in([&] { sweep(false); }).empty();
  }

 private:
  std::unique_ptr<Session> session() const {
    return session_at(lab_, sm_.setup.port, Level::read, setting_.name_map);
  }

  // A new master keeps none of the routes that it finds.
  void sweep(bool as_new_master) {
    lab::Wiring::Work work;
    wiring_.apply(work);
    if (!as_new_master) {
      lab_.sweep_again();
      return;
    }
    sm_.stop();
    lab_.start_sm(sm_);
    sm_.await_start(lab::SmPhase::up);
    lab_.hosts().settle(sm_.pid());
  }

  void judge_managed(const Loss& loss, Failure& failure) {
    const RoutedTwin after = read_routes(lab_, setting_.site, setting_.name_map);
    const routing::Movement movement = moved_routes(before_->graph, after.graph);
    failure.routes = movement.routes;
    failure.routes_moved = movement.routes_moved;
    if (after.engine != before_->engine) failure.fell_back_to = after.engine;
    compare(after, failure);
    if (meant_ != nullptr) judge_intent(capture_inventory(session()->fabric), after, loss, failure);
  }

  void judge_unmanaged(const Loss& loss, Failure& failure) {
    RoutedTwin after{routing::Graph(left_of(traffic_of(session()->fabric), loss))};
    after.figures = measure(after.graph);
    after.deadlock = before_->deadlock;
    compare(after, failure);
    if (meant_ == nullptr) return;
    Inventory record = record_;
    record.sms.emplace();
    judge_intent(std::move(record), after, loss, failure);
  }

  void compare(const RoutedTwin& after, Failure& failure) const {
    failure.broken_routes =
        after.broken_routes() - std::min(after.broken_routes(), before_->broken_routes());
    failure.deadlock = after.deadlock;
    failure.new_credit_loop =
        after.deadlock == DeadlockRisk::loop && before_->deadlock != DeadlockRisk::loop;
    failure.bandwidth = bandwidth_left(before_->graph, after.graph);
  }

  void judge_intent(Inventory seen, const RoutedTwin& after, const Loss& loss,
                    Failure& failure) const {
    const Inventory record = intent::with_ports_down(std::move(seen), record_, loss.gone);
    const DiffOptions& naming = *setting_.run.diff_options;
    intent::Inquiry inquiry(*meant_, record, naming.names, naming.partition_names);
    inquiry.routes = [&]() -> const routing::Graph& { return after.graph; };
    const intent::Outcome outcome = judge_after_failure(inquiry);
    for (const Finding& finding : outcome.findings)
      failure.breaches.push_back(
          {finding.request.text, finding.object.text() + "; " + finding.actual});
    if (outcome.findings.empty() && !outcome.doubts.empty())
      failure.intent_doubt = outcome.doubts.begin()->first;
  }

  const Choosing& setting_;
  const intent::Intent* meant_;
  lab::Lab lab_;
  lab::Wiring wiring_;
  lab::SubnetManager& sm_;
  std::optional<RoutedTwin> before_;
  Inventory record_;  // Of the whole twin, if there is an intent.
};

}  // namespace

std::vector<Failure> play_losses(const std::vector<const Loss*>& losses, const Choosing& setting,
                                 const intent::Intent* meant, const std::string& label) {
  std::vector<Failure> failures;
  std::optional<LossPlayer> player;
  for (const Loss* loss : losses) {
    const bool is_fit = player && failures.back().sm_trouble.empty() &&
                        failures.back().not_judged.empty() && player->mend();
    if (!is_fit)
      player.emplace(*loss, setting, meant, fmt::format("{}-{}", label, failures.size() + 1));
    failures.push_back(player->play(*loss));
  }
  return failures;
}

}  // namespace ibconform
