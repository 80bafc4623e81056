#include "harness/results/policy.h"

#include <algorithm>

#include "harness/results/view.h"

namespace ibconform {

void add_port_report(const std::string& port, Report own, Report& report) {
  for (CaseResult& result : own.results.cases) {
    result.variant = port;
    for (Finding& finding : result.findings)
      finding.object = "from " + port + ": " + finding.object;
    if (result.verdict == Verdict::error) result.reason = "from " + port + ": " + result.reason;
    report.results.cases.push_back(std::move(result));
  }
  for (auto& [aspect, value] : own.view) report.view[aspect_of_port(aspect, port)] = value;
  RunFacts& facts = report.results.facts;
  facts.seconds += own.results.facts.seconds;
  facts.requests += own.results.facts.requests;
  facts.reply_bytes += own.results.facts.reply_bytes;
  if (!own.results.incomplete.empty()) report.results.incomplete = own.results.incomplete;
}

void adopt_worse(std::vector<CaseResult> second, Verdict least, Results& results) {
  for (CaseResult& again : second) {
    const auto first = std::ranges::find(results.cases, again.name(), &CaseResult::name);
    if (first != results.cases.end() && again.verdict >= least && again.verdict > first->verdict)
      *first = std::move(again);
  }
}

void excuse_default_engine(Results& twin) {
  constexpr std::array of_the_engine = {"inventory.routing", "route.balance", "route.deadlock"};
  for (CaseResult& result : twin.cases) {
    if (result.findings.empty() || std::ranges::count(of_the_engine, result.check.id) == 0)
      continue;
    result.skip(Lack::option, fmt::format("needs --opensm-config: the default routing engine, "
                                          "which may not be yours, gives \"{}\"",
                                          result.findings.front().symptom));
    result.findings.clear();
  }
}

void drop_what_the_twin_skips(Results& baseline, const Results& twin) {
  std::set<std::string> skipped;
  for (const CaseResult& result : twin.cases) {
    if (result.verdict == Verdict::skipped) skipped.insert(result.name());
  }
  std::erase_if(baseline.cases,
                [&](const CaseResult& result) { return skipped.contains(result.name()); });
}

}  // namespace ibconform
