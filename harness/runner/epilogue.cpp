#include "harness/runner/epilogue.h"

#include <fmt/format.h>

#include "harness/base/text.h"
#include "harness/runner/catalogue.h"

namespace ibconform {
namespace {

void require(const std::vector<std::string>& globs, Results& results) {
  for (const std::string& glob : globs) {
    bool selected = false;
    for (CaseResult& result : results.cases) {
      if (!is_named_by(result, {glob})) continue;
      selected = true;
      if (result.verdict != Verdict::skipped) continue;
      result.verdict = Verdict::error;
      result.reason = "required, but skipped: " + result.reason;
    }
    if (!selected)
      add_error(results, "run.require", "Every required check runs", "--filter leaves out " + glob);
  }
}

// A deviation is gone when all the cases that it lists ran, and none showed it.
void note_vanished_deviations(const RunOptions& options, Results& results) {
  for (const Deviation& deviation : options.deviations) {
    if (!deviation.only_when.empty()) continue;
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

void finish_run(Client& client, const RunOptions& options, Results& results) {
  require(options.required, results);
  if (const std::vector<std::string> left = client.undo_everything(); !left.empty()) {
    add_error(results, "run.undo", "Everything that the run created is removed",
              fmt::format("run `ibconform cleanup` once the SA answers. Still there may be: {}",
                          fmt::join(left, "; ")));
  }
  if (!results.incomplete.empty())
    add_error(results, "run.complete", "The run goes through every check", results.incomplete);
  note_vanished_deviations(options, results);
  note_strain(client.traffic(), results);

  results.facts.strict = options.strict;
  results.facts.seed = options.seed;
  add_session_facts(results.facts, client);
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
