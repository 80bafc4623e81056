#include "harness/diagnosis/advice.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "harness/diagnosis/advice_rows/rows.h"

namespace ibconform {
namespace {

std::string gist_of(const Finding* finding) {
  return finding ? finding->symptom + ": " + finding->object.text() : "";
}

bool fits(const Advice& row, const std::string& check, const std::string& gist) {
  return fnmatch(row.checks, check.c_str(), 0) == 0 &&
         fnmatch(row.findings, gist.c_str(), FNM_CASEFOLD) == 0;
}

}  // namespace

std::span<const Advice> advice_table() {
  static const std::vector<Advice> table = [] {
    std::vector<Advice> all;
    for (const auto rows : {run_advice(), fabric_advice(), configuration_advice(), drills_advice(),
                            watch_advice(), hosts_advice(), sa_advice()}) {
      all.insert(all.end(), rows.begin(), rows.end());
    }
    return all;
  }();
  return table;
}

Advice advice_for(const std::string& check, const Finding* finding) {
  const std::string gist = gist_of(finding);
  Advice found{"*"};
  for (const Advice& row : advice_table()) {
    if (!fits(row, check, gist)) continue;
    for (const auto words : {&Advice::sentence, &Advice::why, &Advice::remedy, &Advice::again}) {
      if ((found.*words).empty()) found.*words = row.*words;
    }
    found.cuts_off |= row.cuts_off;
  }
  return found;
}

size_t rank_of(const std::string& check, const Finding* finding) {
  const std::string gist = gist_of(finding);
  const std::span<const Advice> table = advice_table();
  return std::ranges::find_if(table, [&](const Advice& row) { return fits(row, check, gist); }) -
         table.begin();
}

std::string remedy_for(const CaseResult& result, const Finding& finding) {
  if (result.verdict == Verdict::known) return {};
  if (!finding.remedy.empty()) return finding.remedy;
  return std::string(advice_for(result.check.id, &finding).remedy);
}

std::string remedy_for(const CaseResult& result) {
  if (result.verdict == Verdict::skipped)
    return "Give both runs the same key, `--inventory` and `--seed`. If nodes may have gone, "
           "`ibconform diff RECORD` names them.";
  if (result.verdict == Verdict::known)
    return "Compare the SM's version and options with the baseline's.";
  if (result.reason.starts_with("required, but skipped"))
    return "Give the check what it needs, or take it out of `--require`.";
  if (result.verdict != Verdict::error || result.check.id.starts_with("run."))
    return std::string(advice_for(result.check.id).remedy);
  return fmt::format("Look in the SM's log, and try the check alone: `{}`.",
                     command_to_repeat(result));
}

std::string command_to_repeat(const CaseResult& result) {
  const std::string command =
      fmt::format(fmt::runtime(advice_for(result.check.id).again), fmt::arg("case", result.name()));
  const bool needs_flag = result.check.level != Level::read && command.starts_with("ibconform run");
  return needs_flag ? command + ' ' + flag_for(result.check.level) : command;
}

bool is_about_the_fabric(const std::string& check) {
  constexpr std::array topics = {"config",  "drill",   "fabric",   "hosts", "inventory",
                                 "ping",    "qualify", "rehearse", "route", "run",
                                 "startup", "stress",  "watch"};
  return std::ranges::count(topics, check.substr(0, check.find('.'))) > 0;
}

}  // namespace ibconform
