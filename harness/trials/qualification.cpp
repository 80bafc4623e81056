#include "harness/trials/qualification.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <set>

#include "harness/base/text.h"
#include "harness/diagnosis/advice.h"
#include "harness/results/report.h"

namespace ibconform {
namespace {

// What an operator chose. Other mild findings are the SA's own doing.
bool is_advice(const CaseResult& result, const Finding& finding) {
  return result.check.basis == Basis::advice ||
         (finding.advisory && result.check.scope == Scope::fabric);
}

// The routes are the SM's own work, and differ between scenarios.
bool is_about_hardware(const Check& check) {
  constexpr std::array of_routes = {"route.balance", "route.deadlock", "route.hosts",
                                    "route.switches"};
  return check.scope == Scope::fabric && std::ranges::count(of_routes, check.id) == 0;
}

CaseResult in_scenario(CaseResult result, const Trial& trial) {
  if (result.verdict > Verdict::known) {
    // What befell the SM, or the run, may be the doing of any check.
    const bool selectable =
        result.check.scope != Scope::run && result.check.scope != Scope::manager;
    const std::string again =
        fmt::format("In scenario {}. To see it again: {}{}", trial.name, trial.command,
                    selectable ? " --filter " + shell_word(result.name()) : "");
    const auto add_to = [&](std::string& text) {
      text += (text.empty() ? "" : text.ends_with('.') ? " " : ". ") + again;
    };
    add_to(result.reason);
    for (Finding& finding : result.findings) {
      finding.remedy = remedy_for(result, finding);
      add_to(finding.remedy);
    }
  }
  result.scenario = trial.name;
  result.variant = trial.name + (result.variant.empty() ? "" : "/") + result.variant;
  return result;
}

// What only some scenarios could not see, the others have checked.
std::vector<Note> notes_in_common(const std::vector<Trial>& trials) {
  std::optional<std::vector<Note>> common;
  for (const Trial& trial : trials) {
    if (!trial.not_run.empty()) continue;
    if (!common) common = trial.results.notes;
    std::erase_if(*common, [&](const Note& note) {
      return std::ranges::count(trial.results.notes, note) == 0;
    });
  }
  return common.value_or(std::vector<Note>{});
}

void note_what_did_not_run(const std::vector<Trial>& trials, Results& results) {
  std::map<std::string, std::vector<std::string>> names_by_reason;
  for (const Trial& trial : trials) {
    if (!trial.not_run.empty()) names_by_reason[trial.not_run].push_back(trial.name);
  }
  for (const auto& [reason, names] : names_by_reason) {
    results.notes.push_back(
        not_checked(fmt::format("{} {}, as {}", names.size() > 1 ? "scenarios" : "scenario",
                                list_of(names, names.size()), reason)));
  }
}

}  // namespace

void hold_to_conventions(Results& results, const std::vector<std::string>& insisted,
                         const std::vector<std::string>& advised,
                         const std::vector<Deviation>& deviations) {
  for (CaseResult& result : results.cases) {
    // What the run had to forgive could not be confirmed.
    if (result.verdict != Verdict::warning || result.check.scope == Scope::run) continue;
    const auto names_it = [&](const std::string& glob) {
      return glob_matches(glob, result.check.id);
    };
    if (std::ranges::any_of(advised, names_it)) continue;
    const bool promised = std::ranges::any_of(insisted, names_it);
    for (Finding& finding : result.findings) {
      if (weight_of(finding, result, deviations) == Verdict::known) continue;
      if (!promised && is_advice(result, finding)) continue;
      finding.advisory = false;
      result.verdict = Verdict::fail;
    }
  }
}

void add_figures(RunFacts& total, const RunFacts& part) {
  total.requests += part.requests;
  total.reply_bytes += part.reply_bytes;
  total.membership_changes += part.membership_changes;
  total.forgiven += part.forgiven;
  total.trusted = total.trusted || part.trusted;
}

Results combined_results(const std::vector<Trial>& trials, const RunFacts& host) {
  std::set<std::string> accounted_for;
  for (const Trial& trial : trials) {
    for (const CaseResult& result : trial.results.cases) {
      if (result.verdict != Verdict::skipped) accounted_for.insert(result.name());
    }
  }
  std::set<std::string> advised;
  Results all{.facts = host, .notes = notes_in_common(trials)};
  for (const Trial& trial : trials) {
    add_figures(all.facts, trial.results.facts);
    for (const CaseResult& result : trial.results.cases) {
      // Many scenarios have the same hardware, and would get the same advice on it.
      if (result.verdict == Verdict::warning && is_about_hardware(result.check) &&
          !advised.insert(result.name()).second) {
        continue;
      }
      if (result.verdict != Verdict::skipped) {
        all.cases.push_back(in_scenario(result, trial));
      } else if (accounted_for.insert(result.name()).second) {
        CaseResult& skipped = all.cases.emplace_back(in_scenario(result, trial));
        skipped.reason = "no scenario ran it: " + skipped.reason;
      }
    }
    if (!trial.not_run.empty()) {
      all.cases.push_back({.check = qualify_check::starts,
                           .variant = trial.name,
                           .verdict = Verdict::skipped,
                           .reason = trial.not_run});
    }
  }
  std::ranges::stable_sort(
      all.cases, {}, [](const CaseResult& each) -> auto& { return each.check.id; });
  note_what_did_not_run(trials, all);
  return all;
}

Qualification qualification_of(const std::vector<Trial>& trials) {
  Qualification qualification;
  for (const Trial& trial : trials) {
    const std::vector<CaseResult>& cases = trial.results.cases;
    Verdict worst = Verdict::skipped;
    for (const CaseResult& result : cases) worst = std::max(worst, result.verdict);
    qualification.scenarios.push_back(
        {.name = trial.name,
         .about = trial.about,
         .command = trial.command,
         .verdict = worst == Verdict::skipped || worst >= Verdict::error ? worst : Verdict::pass,
         .not_run = trial.not_run,
         .cases = cases.size() - count_with(cases, Verdict::skipped),
         .failed = count_with(cases, Verdict::fail),
         .seconds = trial.results.facts.seconds});
  }
  return qualification;
}

std::vector<std::string> scenario_columns() {
  return {"Scenario", "Verdict", "Cases", "Failed", "Seconds", "What it has"};
}

std::vector<std::vector<std::string>> scenario_rows(const Qualification& qualification) {
  std::vector<std::vector<std::string>> rows;
  for (const Qualification::Row& row : qualification.scenarios) {
    rows.push_back({row.name, to_text(row.verdict), std::to_string(row.cases),
                    std::to_string(row.failed), fmt::format("{:.1f}", row.seconds), row.about});
  }
  return rows;
}

}  // namespace ibconform
