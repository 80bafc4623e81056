// What -v adds: every case, every finding, and the whole comparison with a baseline.
#include <fmt/format.h>

#include <limits>
#include <map>
#include <utility>

#include "harness/base/hostlist.h"
#include "harness/base/text.h"
#include "harness/diagnosis/advice.h"
#include "harness/diagnosis/diagnosis.h"
#include "harness/results/baseline.h"
#include "harness/results/fleet.h"
#include "reports/console/console.h"

namespace ibconform {
namespace {

std::vector<std::string> variants_of_first_check(const std::vector<const CaseResult*>& cases) {
  std::vector<std::string> variants;
  for (const CaseResult* result : cases) {
    if (result->check.id == cases[0]->check.id && !result->variant.empty()) {
      variants.push_back(result->variant);
    }
  }
  return variants;
}

std::string cases_named(const std::vector<const CaseResult*>& cases) {
  if (cases.size() == 1) return cases[0]->name();
  return fmt::format("{}: {}", count_of(cases.size(), "case"), fmt::join(check_ids(cases), ", "));
}

class Details {
 public:
  Details(const Report& report, ConsoleStyle style)
      : report_(report), cases_(report.results.cases), style_(style) {}

  std::string text(const Diagnosis& diagnosis) && {
    every_case();
    reasons("Skipped", diagnosis.skipped);
    reasons("Skipped, as they do not apply", diagnosis.inapplicable);
    reasons("Known deviations", diagnosis.known);
    problems(Verdict::known);
    problems(Verdict::warning);
    if (!report_.fleet) reasons("Could not tell", reasons_for(cases_, Verdict::error));
    problems(Verdict::error);
    problems(Verdict::fail);
    if (report_.fleet) hosts(*report_.fleet);
    if (report_.baseline) baseline(*report_.baseline);
    return text_ + '\n';
  }

 private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }
  void heading(std::string_view title) { line("\n{}", style_.paint(title, Colour::bold)); }

  void every_case() {
    line("{}", style_.paint("Cases", Colour::bold));
    for (const CaseResult& result : cases_) {
      line("  {} {}{}{}", style_.tag(result.verdict), result.name(),
           result.reason.empty() ? "" : ": ", printable(result.reason));
    }
  }

  void reasons(std::string_view title, const std::vector<Reason>& all) {
    if (!all.empty()) heading(title);
    for (const Reason& reason : all) {
      line("  {}", printable(reason.text));
      line("      {}", style_.paint(cases_named(reason.cases), Colour::faint));
    }
  }

  void problems(Verdict verdict) {
    std::string_view last;
    for (const Problem& each : problems_with(cases_, verdict)) {
      const Check& check = each.cases[0]->check;
      if (std::exchange(last, check.id) != check.id) {
        line("\n{} {}", style_.tag(verdict), style_.paint(check.id, Colour::bold));
        line("  {}", rule_of(check));
      }
      problem(each, verdict);
    }
  }

  void problem(const Problem& problem, Verdict verdict) {
    const CaseResult& first = *problem.cases[0];
    const std::vector<std::string> variants = variants_of_first_check(problem.cases);
    line("  - {}{}{}", problem.findings[0]->symptom, variants.empty() ? "" : ", in ",
         fmt::join(variants, ", "));
    if (verdict != Verdict::error && !first.reason.empty())
      line("      {}", printable(first.reason));
    std::string last_remedy;
    for (const Finding* finding : problem.findings) {
      if (finding != problem.findings[0]) line("");
      text_ += finding_text(*finding, "      ", std::numeric_limits<size_t>::max());
      const std::string remedy = remedy_for(first, *finding);
      if (std::exchange(last_remedy, remedy) != remedy && !remedy.empty())
        line("      remedy    {}", printable(remedy));
    }
    std::vector<std::string> others = check_ids(problem.cases);
    others.erase(others.begin());
    if (!others.empty()) line("      the same in {}", fmt::join(others, ", "));
  }

  void hosts(const Fleet& fleet) {
    const std::vector<HostsAlike> all = hosts_alike(fleet);
    if (!all.empty()) heading("Hosts that stand out");
    for (const auto& [hosts, groups] : all) {
      line("  {}", fold_hostlist(*hosts));
      for (const HostGroup* group : groups)
        line("      {} {}: {}", style_.tag(group->verdict), group->case_name, group->symptom);
    }
  }

  void shifts(std::string_view title, const std::vector<Shift>& all) {
    if (!all.empty()) heading(title);
    std::map<std::string, std::vector<const Shift*>> by_change;
    for (const Shift& shift : all) by_change[shift.describe()].push_back(&shift);
    for (const auto& [change, alike] : by_change) {
      line("  {}: {}", change, count_of(alike.size(), "case"));
      for (const Shift* shift : alike) {
        line("      {}{}{}", shift->name, shift->new_objects.empty() ? "" : ": ",
             fmt::join(shift->new_objects, ", "));
      }
    }
  }

  void baseline(const Comparison& comparison) {
    if (!comparison.not_run.empty()) {
      heading("Passed in the baseline, but not part of this run");
      line("  {}", fmt::join(comparison.not_run, ", "));
    }
    shifts("Better than the baseline", comparison.better);
    shifts("Worse than the baseline", comparison.worse);
  }

  const Report& report_;
  std::span<const CaseResult> cases_;
  ConsoleStyle style_;
  std::string text_;
};

}  // namespace

std::string console_details(const Report& report, const Diagnosis& diagnosis, ConsoleStyle style) {
  return Details(report, style).text(diagnosis);
}

std::string finding_text(const Finding& finding, std::string_view indent, size_t most_affected) {
  std::string text;
  const auto add = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("{}{:<9} {}\n", indent, label, printable(value));
  };
  add("object", finding.place().text());
  add("request", finding.request.text);
  add("expected", finding.expected);
  add("actual", finding.actual);
  const size_t shown = std::min(finding.affected.size(), most_affected);
  for (size_t index = 0; index < shown; ++index) {
    add(index == 0 ? "affects" : "", finding.affected[index].text());
  }
  if (shown < finding.affected.size()) {
    add("", fmt::format("and {} more", finding.affected.size() - shown));
  }
  return text;
}

}  // namespace ibconform
