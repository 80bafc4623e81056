#include "harness/diagnosis/advice.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "harness/diagnosis/advice_rows/rows.h"

namespace ibconform {
namespace {

bool fits(const Advice& row, const std::string& check, const Finding* finding) {
  return fnmatch(row.checks, check.c_str(), 0) == 0 &&
         fnmatch(row.symptoms, finding ? finding->symptom.c_str() : "", FNM_CASEFOLD) == 0 &&
         (row.nuance == Nuance::none || (finding && row.nuance == finding->nuance));
}

std::vector<Advice>& site_advice() {
  static std::vector<Advice> rows;
  return rows;
}

}  // namespace

SiteAdvice::SiteAdvice(const Advice& row) { site_advice().push_back(row); }

std::span<const Advice> advice_table() {
  static const std::vector<Advice> table = [] {
    std::vector<Advice> all;
    for (const auto* rows :
         {&run_advice, &fabric_advice, &intent_advice, &configuration_advice, &drills_advice,
          &peers_advice, &watch_advice, &hosts_advice, &std::as_const(site_advice()), &sa_advice}) {
      all.insert(all.end(), rows->begin(), rows->end());
    }
    return all;
  }();
  return table;
}

Advice advice_for(const std::string& check, const Finding* finding) {
  Advice found{"*"};
  for (const Advice& row : advice_table()) {
    if (!fits(row, check, finding)) continue;
    for (const auto words : {&Advice::sentence, &Advice::why, &Advice::remedy, &Advice::again}) {
      if ((found.*words).empty()) found.*words = row.*words;
    }
    found.cuts_off |= row.cuts_off;
    found.rank = std::min<size_t>(found.rank, &row - advice_table().data());
  }
  return found;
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
  if (result.required)
    return "Give the check what it needs, or leave out the flag that requires it.";
  if (result.lack == Lack::certainty) return "Give it what it lacks, or leave that rule out.";
  if (result.verdict != Verdict::error || result.check.scope == Scope::run)
    return std::string(advice_for(result.check.id).remedy);
  return fmt::format("Look in the SM's log, and try the check alone: `{}`.",
                     command_to_repeat(result));
}

std::string command_to_repeat(const CaseResult& result) {
  // The cases of `qualify` are named for their scenarios.
  if (result.check.needs.contains(Need::sm_files) && !result.check.needs.contains(Need::own_lab) &&
      result.variant.empty()) {
    return "ibconform audit --opensm-config FILE --partitions FILE --filter " + result.name();
  }
  const std::string command =
      fmt::format(fmt::runtime(advice_for(result.check.id).again), fmt::arg("case", result.name()));
  const bool needs_flag = result.check.level != Level::read && command.starts_with("ibconform run");
  return needs_flag ? command + ' ' + flag_for(result.check.level) : command;
}

}  // namespace ibconform
