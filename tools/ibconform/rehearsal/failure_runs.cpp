#include "tools/ibconform/rehearsal/failure_runs.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/terminal.h"
#include "harness/base/text.h"
#include "harness/intent/after_failure.h"
#include "reports/json/job_letters.h"
#include "tools/ibconform/cli/twin_intent.h"
#include "tools/ibconform/rehearsal/failure_play.h"
#include "tools/lab/process/pool.h"

namespace ibconform {
namespace {

// A sweep takes time for each cable, and this many plays take about two minutes of one core. It
// goes by the fabric and not by the clock, so that each run plays the same.
size_t most_plays(const routing::Graph& graph) {
  constexpr size_t plays_times_cables = 200'000;
  constexpr size_t fewest = 48;
  const size_t ends = std::ranges::count_if(
      graph.ports(), [](const routing::Port& port) { return port.peer != routing::none; });
  return std::max(plays_times_cables / (ends / 2 + 1), fewest);
}

// Between equal priorities, the lower GUID wins.
std::vector<PortAddress> succession_of(const lab::Blueprint& twin) {
  std::vector<lab::Standby> standbys = twin.standbys;
  std::ranges::sort(standbys, {}, [&](const lab::Standby& standby) {
    return std::pair(-standby.priority.value_or(0), twin.fabric.at(standby.port).guid);
  });
  std::vector<PortAddress> sms{twin.sm};
  for (const lab::Standby& standby : standbys) sms.push_back(standby.port);
  return sms;
}

// A mark for each of the engine's lists of GUIDs, such as its roots, and for each of the intent's.
std::map<Guid, std::set<size_t>> marks_of(const Choosing& setting, const HostIndex& hosts,
                                          const intent::Intent* meant) {
  std::map<Guid, std::set<size_t>> marks;
  size_t mark = 0;
  for (const lab::SiteFile& file : setting.site.files) {
    if (!file.role.ends_with("_guid_file")) continue;
    for (const Line& line : file.lines()) {
      std::string_view words = line.text;
      const Guid guid{sm_number(take_word(words)).value_or(0)};
      const RecordedHost* host = hosts.with_guid(guid);
      marks[host ? host->adapters[0].node->guid : guid].insert(mark);
    }
    ++mark;
  }
  if (meant == nullptr) return marks;
  intent::Inquiry inquiry(*meant, setting.twin.fabric, setting.run.diff_options->names, {});
  for (const HostSet& set : sets_in_rules(inquiry)) {
    for (const RecordedHost* host : set) {
      for (const HostAdapter& adapter : host->adapters) marks[adapter.node->guid].insert(mark);
    }
    ++mark;
  }
  return marks;
}

// A loss that takes the master away needs a twin of its own. The others are dealt out to a few.
std::vector<std::vector<const Loss*>> batches_of(const std::vector<const Loss*>& losses,
                                                 const lab::Blueprint& twin) {
  constexpr size_t worth_a_twin = 4;
  std::vector<std::vector<const Loss*>> batches(
      std::clamp<size_t>(losses.size() / worth_a_twin, 1, labs_at_once(twin.fabric)));
  const size_t shared = batches.size();
  size_t turn = 0;
  for (const Loss* loss : losses)
    (loss->sm == twin.sm ? batches[turn++ % shared] : batches.emplace_back()).push_back(loss);
  std::erase_if(batches, [](const auto& batch) { return batch.empty(); });
  return batches;
}

std::map<const Loss*, Failure> play_all(const std::vector<const Loss*>& losses,
                                        const Choosing& setting, const intent::Intent* meant) {
  const std::vector<std::vector<const Loss*>> batches = batches_of(losses, setting.twin);
  std::vector<lab::Job> jobs;
  for (const std::vector<const Loss*>& batch : batches) {
    const std::string label = fmt::format("failures-{}", jobs.size() + 1);
    jobs.push_back({[&, label] { return letter_of(play_losses(batch, setting, meant, label)); },
                    std::chrono::hours(24)});
  }
  ProgressLine progress;
  std::map<const Loss*, Failure> played;
  const auto show = [&] {
    progress.show(fmt::format("{}/{} failures played", played.size(), losses.size()));
  };
  show();
  lab::run_jobs(jobs, labs_at_once(setting.twin.fabric),
                [&](size_t index, const lab::JobOutcome& outcome) {
                  const std::vector<Failure> failures =
                      outcome.failure.empty() ? failures_in(outcome.bytes) : std::vector<Failure>();
                  for (size_t place = 0; place < batches[index].size(); ++place) {
                    const Loss* loss = batches[index][place];
                    played[loss] = failures.empty() ? loss->failure : failures.at(place);
                    if (failures.empty()) played[loss].not_judged = in_one_line(outcome.failure);
                  }
                  show();
                  return true;
                });
  return played;
}

// Routes need not be alike where cables are. So of those that were played, each keeps a row of its
// own unless a worse one came to the same. The worst also stands for those that were not played.
std::vector<Failure> rows_for(const LossClass& members, const std::vector<Loss>& losses,
                              const std::map<const Loss*, Failure>& played) {
  std::vector<Failure> outcomes;
  std::vector<std::string> unplayed;
  for (const size_t index : members) {
    if (const auto found = played.find(&losses[index]); found != played.end()) {
      outcomes.push_back(found->second);
    } else {
      unplayed.push_back(losses[index].failure.lost);
    }
  }
  std::ranges::stable_sort(outcomes, is_worse);
  std::vector<Failure> rows;
  for (Failure& outcome : outcomes) {
    const auto like =
        std::ranges::find_if(rows, [&](const Failure& row) { return cost_alike(row, outcome); });
    if (like == rows.end()) {
      rows.push_back(std::move(outcome));
    } else {
      like->stands_for.push_back(outcome.lost);
      ++like->played;
    }
  }
  rows[0].stands_for.insert(rows[0].stands_for.end(), unplayed.begin(), unplayed.end());
  return rows;
}

Results results_of(const FailureRanking& ranking, const Choosing& setting, bool has_intent) {
  Results results{.cases = {routes_case(ranking, setting.engine_is_a_guess)}};
  if (has_intent) results.cases.push_back(intent_case(ranking));
  for (CaseResult& result : results.cases) judge(result, setting.run.deviations);
  if (ranking.played() < ranking.count()) {
    results.notes.push_back(limit_note(fmt::format(
        "{} of the {} single failures were played. Each of the others is taken to cost what the "
        "busiest of its like does, but for the hosts and rails, which were counted",
        ranking.played(), ranking.count())));
  }
  return results;
}

}  // namespace

void rank_failures(const Choosing& setting, const intent::Intent* meant, Report& report) {
  const NameMap& names = setting.run.diff_options->names;
  const HostIndex hosts(setting.twin.fabric, names);
  const Intact intact{.fabric = setting.twin.fabric,
                      .hosts = hosts,
                      .names = names,
                      .graph = setting.today.graph,
                      .figures = setting.today.figures,
                      .sms = succession_of(setting.twin),
                      .sms_are_known = setting.twin.fabric.master() != nullptr,
                      .marks = marks_of(setting, hosts, meant)};
  const std::vector<Loss> losses = single_losses(intact);
  const size_t most = most_plays(intact.graph);
  const std::vector<LossClass> classes = classes_of(intact, losses, most);

  std::vector<const Loss*> chosen;
  for (const LossClass& members : classes) {
    for (const size_t index : std::span(members).first(losses.size() <= most ? members.size() : 1))
      chosen.push_back(&losses[index]);
  }
  const std::map<const Loss*, Failure> played = play_all(chosen, setting, meant);
  const auto ranking = std::make_shared<FailureRanking>();
  for (const LossClass& members : classes)
    std::ranges::move(rows_for(members, losses, played), std::back_inserter(ranking->failures));
  std::ranges::stable_sort(ranking->failures, is_worse);

  Results results = results_of(*ranking, setting, meant != nullptr);
  if (!intact.sms_are_known) {
    results.notes.emplace_back(
        "The record does not say where the SMs run, so one is taken to outlast each failure",
        Note::Kind::twin_limit);
  }
  add_cases(std::move(results), report.results);
  report.failures = ranking;
}

}  // namespace ibconform
