#include "harness/runner/epilogue.h"

#include <fmt/format.h>

#include <set>

#include "harness/base/text.h"
#include "harness/results/catalogue.h"
#include "harness/results/run_steps.h"
#include "harness/runner/needs.h"

namespace ibconform {
namespace {

void apply_requirements(const RunOptions& options, Results& results) {
  for (const std::string& glob : options.required) {
    const auto is_named = [&](const ChosenCase& each) { return is_named_by(each.blank, {glob}); };
    if (std::ranges::none_of(chosen_cases(options), is_named)) {
      add_error(results, run_step::require,
                glob + " is left out by --filter, or for want of the file that it judges");
    }
  }
  for (CaseResult& result : results.cases) {
    if (result.verdict != Verdict::skipped || !is_named_by(result, options.required)) continue;
    result.verdict = Verdict::error;
    result.required = true;
    result.reason = "required, but skipped: " + result.reason;
  }
}

// A deviation is gone when all the cases that it lists ran, and none showed it.
void note_vanished_deviations(const RunOptions& options, Results& results) {
  for (const Deviation& deviation : options.deviations) {
    if (!deviation.shows_everywhere()) continue;
    size_t passed = 0;
    bool doubtful = false;
    for (const CaseResult& result : results.cases) {
      if (!deviation.applies_to(result)) continue;
      const bool shown = std::ranges::any_of(result.findings, [&](const Finding& finding) {
        return deviation.explains(result, finding);
      });
      const bool ran = result.verdict == Verdict::pass || result.verdict == Verdict::known;
      passed += ran;
      doubtful = doubtful || shown || !ran;
    }
    if (passed > 0 && !doubtful) {
      results.notes.push_back(fmt::format("A listed deviation no longer shows: {} ({})",
                                          deviation.summary, deviation.check));
    }
  }
}

void note_strain(const Traffic& traffic, Results& results) {
  if (traffic.outages > 0)
    results.notes.emplace_back(
        "The SA restarted, moved or fell silent for a while during the run.");
  if (traffic.busy > 0)
    results.notes.push_back(
        fmt::format("The SA answered BUSY to {}.", count_of(traffic.busy, "request")));
}

}  // namespace

void recover_leftovers(Client& client, Results& results) {
  try {
    const Client::Recovery recovery = client.recover();
    for (const std::string& removed : recovery.removed)
      results.notes.push_back("Removed what a killed run left: " + removed);
    for (const std::string& left : recovery.left)
      results.notes.push_back("Could not remove what a killed run left: " + left);
  } catch (const CouldNotTest& error) {
    results.notes.push_back("Could not look for what killed runs left: " + printable(error.what()));
  }
}

void add_changes(const Fabric& fabric, const Motion& motion, bool sm_swept,
                 const std::vector<Forgiven>& forgiven, Results& results) {
  constexpr size_t most_named = 5;
  const std::vector<NodeRecord> movers = motion.movers();
  std::vector<std::string> names;
  for (size_t index = 0; index < std::min(movers.size(), most_named); ++index) {
    names.push_back(fabric.label(EndPort{movers[index], {}}).text());
  }
  if (movers.size() > most_named)
    names.push_back(fmt::format("{} more", movers.size() - most_named));
  if (!movers.empty()) {
    results.notes.push_back(fmt::format(
        "The fabric changed during the run, and only what held still was judged. Ports came, went "
        "or changed state at: {}.",
        fmt::join(names, ", ")));
  } else if (sm_swept) {
    results.notes.emplace_back(
        "The SM was at work during the run, but no port was seen to change.");
  }
  results.facts.ports_moved = movers.size();
  results.facts.forgiven = forgiven.size();
  if (forgiven.empty()) return;

  CaseResult doubts{.check = run_step::forgiven, .verdict = Verdict::warning};
  std::set<std::string> cases;
  for (auto [name, finding, excused] : forgiven) {
    cases.insert(name);
    if (excused) continue;
    finding.symptom = name + ": " + finding.symptom;
    finding.advisory = true;
    doubts.findings.push_back(std::move(finding));
  }
  const size_t unexplained = doubts.findings.size();
  results.notes.push_back(
      fmt::format("Forgiven: {} in {}, which went away on fresh tables; {} of them about what was "
                  "seen to change.",
                  count_of(forgiven.size(), "mismatch", "mismatches"),
                  count_of(cases.size(), "case"), forgiven.size() - unexplained));
  if (unexplained == 0) return;
  doubts.reason = fmt::format(
      "{} forgiven, about objects that were not seen to move. A port may have left and returned "
      "unseen, or the SA is wrong now and then: run again when the fabric is quiet",
      count_of(unexplained, "mismatch was", "mismatches were"));
  results.cases.push_back(std::move(doubts));
}

void finish_run(Client* client, const RunOptions& options, Results& results) {
  apply_requirements(options, results);
  const auto left = client ? client->undo_everything() : std::vector<std::string>();
  if (!left.empty()) {
    add_error(results, run_step::undo,
              fmt::format("run `ibconform cleanup` once the SA answers. Still there may be: {}",
                          fmt::join(left, "; ")));
  }
  if (!results.incomplete.empty()) add_error(results, run_step::complete, results.incomplete);
  note_vanished_deviations(options, results);
  results.facts.strict = options.strict;
  results.facts.seed = options.seed;
  if (!client) return;
  note_strain(client->traffic(), results);
  add_session_facts(results.facts, *client);
}

void add_inventory_notes(const Diff& diff, Results& results) {
  std::map<std::string, std::vector<const Change*>> by_reason;
  for (const Change& change : diff.changes) {
    if (change.standing == Standing::accepted) by_reason[change.reason].push_back(&change);
  }
  for (const auto& [reason, changes] : by_reason) {
    const std::string more =
        changes.size() > 1 ? fmt::format(", and {} more", changes.size() - 1) : "";
    results.notes.push_back(fmt::format("Accepted ({}): {}{}", reason, changes[0]->summary, more));
  }
  results.notes.insert(results.notes.end(), diff.notes.begin(), diff.notes.end());
  for (const std::string& gap : diff.unseen.sentences())
    results.notes.push_back(limit_note("Not compared: " + gap));
}

void add_session_facts(RunFacts& facts, const Client& client) {
  facts.port = client.local().name();
  facts.port_guid = to_text(client.local().gid.guid);
  facts.sm = "LID " + to_text(client.local().sm_lid);
  facts.trusted = client.trusted();
  facts.level = client.level();
  facts.requests = client.traffic().requests;
  facts.reply_bytes = client.traffic().reply_bytes;
  facts.membership_changes = client.traffic().membership_changes;
}

}  // namespace ibconform
