#include "reports/console/console.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

#include "harness/base/terminal.h"
#include "harness/base/text.h"
#include "harness/results/baseline.h"
#include "harness/results/candidate.h"
#include "harness/results/digest.h"
#include "harness/results/fleet.h"
#include "harness/results/hostlist.h"
#include "harness/results/route_report.h"

namespace ibconform {
namespace {

constexpr size_t most_findings = 5;
constexpr size_t most_findings_across_variants = 2;
constexpr size_t most_symptoms = 6;
constexpr size_t most_problems_in_full = 25;
constexpr size_t most_reasons = 12;
constexpr size_t most_names = 4;

Colour colour_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::fail: return Colour::red;
    case Verdict::error: return Colour::magenta;
    case Verdict::warning: return Colour::yellow;
    case Verdict::pass: return Colour::green;
    default: return Colour::faint;
  }
}

Colour colour_of(ExitStatus status) {
  if (status == ExitStatus::clean) return Colour::green;
  return status == ExitStatus::findings ? Colour::red : Colour::magenta;
}

// A long list of ids says less than how many each topic has.
std::string topics_of(const std::vector<std::string>& ids) {
  std::map<std::string, size_t> counts;
  for (const std::string& id : ids) ++counts[id.substr(0, id.find('.'))];
  std::string text;
  for (const auto& [topic, count] : counts) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", topic, count);
  }
  return text;
}

std::vector<std::string> variants_of_first_check(const std::vector<const CaseResult*>& cases) {
  std::vector<std::string> variants;
  for (const CaseResult* result : cases) {
    if (result->check.id == cases[0]->check.id && !result->variant.empty()) {
      variants.push_back(result->variant);
    }
  }
  return variants;
}

class Console {
 public:
  Console(const Report& report, ConsoleStyle style)
      : report_(report), cases_(report.results.cases), style_(style) {}

  std::string text() && {
    if (style_.verbose) every_case();
    reasons("Skipped", Verdict::skipped);
    reasons("Known deviations", Verdict::known);
    if (style_.verbose) problems(Verdict::known);
    if (report_.load) load(*report_.load);
    if (report_.routes) routes(*report_.routes);
    problems(Verdict::warning);
    if (!report_.fleet) reasons("Could not tell", Verdict::error);
    problems(Verdict::error);
    problems(Verdict::fail);
    if (report_.fleet) hosts(*report_.fleet);
    if (report_.baseline) baseline(*report_.baseline);
    ending();
    return std::move(text_);
  }

 private:
  size_t cap(size_t usual) const {
    return style_.verbose ? std::numeric_limits<size_t>::max() : usual;
  }
  std::string paint(std::string_view text, Colour colour) const {
    return style_.colour ? painted(text, colour) : std::string(text);
  }
  std::string tag(Verdict verdict) const {
    return paint(fmt::format("{:<7}", to_text(verdict)), colour_of(verdict));
  }
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }
  void heading(std::string_view title) { line("\n{}", paint(title, Colour::bold)); }
  void rest(size_t count, size_t shown, std::string_view indent, std::string_view noun) {
    if (count <= shown) return;
    line("{}... and {} (-v shows all)", indent,
         count_of(count - shown, fmt::format("more {}", noun)));
  }

  std::string where(const std::vector<const CaseResult*>& cases) const {
    if (cases.size() == 1) return cases[0]->name();
    const std::vector<std::string> ids = check_ids(cases);
    const std::string count = count_of(cases.size(), "case");
    if (ids.size() <= cap(most_names)) return count + ": " + list_of(ids, ids.size());
    return fmt::format("{} of {} checks: {}", count, ids.size(), topics_of(ids));
  }

  void every_case() {
    heading("Cases");
    for (const CaseResult& result : cases_) {
      line("  {} {}{}{}", tag(result.verdict), result.name(), result.reason.empty() ? "" : ": ",
           printable(result.reason));
    }
  }

  void reasons(std::string_view title, Verdict verdict) {
    const std::vector<Reason> all = reasons_for(cases_, verdict);
    if (all.empty()) return;
    heading(title);
    const size_t shown = verdict == Verdict::known ? all.size() : cap(most_reasons);
    for (size_t index = 0; index < std::min(all.size(), shown); ++index) {
      line("  {}", printable(all[index].text));
      line("      {}", paint(where(all[index].cases), Colour::faint));
    }
    rest(all.size(), shown, "  ", "reason");
  }

  bool is_old_news(std::span<const Problem> problems) const {
    if (!report_.baseline) return false;
    const auto is_worse = [&](const CaseResult* result) { return fails_the_run(report_, *result); };
    return std::ranges::none_of(problems, [&](const Problem& problem) {
      return std::ranges::any_of(problem.cases, is_worse);
    });
  }

  void problems(Verdict verdict) {
    const std::vector<Problem> all = problems_with(cases_, verdict);
    size_t in_full = 0;
    for (size_t first = 0, end = 0; first < all.size(); first = end) {
      const Check& check = all[first].cases[0]->check;
      while (end < all.size() && all[end].cases[0]->check.id == check.id) ++end;
      const bool old = !style_.verbose && is_old_news(std::span(all).subspan(first, end - first));
      const bool brief = old || in_full >= cap(most_problems_in_full);
      if (brief && !last_was_brief_) line("");
      last_was_brief_ = brief;
      if (brief) {
        line("{} {}: {}{}", tag(verdict), check.id, all[first].findings[0]->symptom,
             old ? " (no worse than the baseline)" : "");
        continue;
      }
      line("\n{} {}", tag(verdict), paint(check.id, Colour::bold));
      line("  {}", rule_of(check));
      const size_t shown = std::min(end - first, cap(most_symptoms));
      for (size_t index = 0; index < shown; ++index) problem(all[first + index], verdict);
      rest(end - first, shown, "  ", "symptom");
      in_full += shown;
    }
  }

  void problem(const Problem& problem, Verdict verdict) {
    const std::vector<std::string> variants = variants_of_first_check(problem.cases);
    line("  - {}{}{}", paint(problem.findings[0]->symptom, colour_of(verdict)),
         variants.empty() ? "" : ", in ", list_of(variants, cap(most_names)));
    if (verdict != Verdict::error && !problem.cases[0]->reason.empty()) {
      line("      {}", printable(problem.cases[0]->reason));
    }
    const size_t shown = cap(variants.size() > 1 ? most_findings_across_variants : most_findings);
    for (size_t index = 0; index < std::min(problem.findings.size(), shown); ++index) {
      if (index > 0) line("");
      text_ += finding_text(*problem.findings[index], "      ", cap(most_findings));
    }
    rest(problem.findings.size(), shown, "      ", "finding");
    std::vector<std::string> others = check_ids(problem.cases);
    others.erase(others.begin());
    if (!others.empty()) line("      the same in {}", list_of(others, cap(most_names)));
  }

  void load(const LoadTest& load) {
    heading("Load: " + load.mix);
    auto rows = load_rows(load);
    rows.insert(rows.begin(), load_columns());
    for (const auto& row : rows) {
      for (size_t column = 0; column < row.size(); ++column) {
        text_ += fmt::format("  {:>{}}", row[column], rows[0][column].size());
      }
      line("");
    }
  }

  void routes(const RouteReport& routes) {
    heading("Routes of " + routes.source);
    for (const auto& row : figure_rows(routes)) {
      line("  {:<28}{}", row[0], row[1]);
      if (routes.before && row[2] != row[1]) line("  {:>26}  {}", "was", row[2]);
    }
    if (routes.before)
      line("  Since {}: {}", routes.before->source, to_text(routes.before->movement));
  }

  void hosts(const Fleet& fleet) {
    const std::vector<HostsAlike> all = hosts_alike(fleet);
    if (all.empty()) return;
    heading("Hosts that stand out");
    const size_t shown = std::min(all.size(), cap(most_problems_in_full));
    for (const auto& [hosts, groups] : std::span(all).first(shown)) {
      line("  {}", style_.verbose ? fold_hostlist(*hosts) : describe_hosts(*hosts));
      for (size_t index = 0; index < std::min(groups.size(), cap(most_names)); ++index) {
        const HostGroup& group = *groups[index];
        line("      {} {}: {}", tag(group.verdict), group.case_name, group.symptom);
      }
      rest(groups.size(), cap(most_names), "      ", "finding");
    }
    rest(all.size(), shown, "  ", "group");
  }

  void regressions(const std::vector<Shift>& all) {
    if (!all.empty()) heading("Worse than the baseline");
    std::map<std::string, std::vector<std::string>> names_by_change;
    for (const Shift& shift : all) {
      const std::string objects = list_of(shift.new_objects, cap(2));
      names_by_change[shift.describe()].push_back(objects.empty() ? shift.name
                                                                  : shift.name + ": " + objects);
    }
    for (const auto& [change, names] : names_by_change) {
      line("  {}: {}", change, count_of(names.size(), "case"));
      const size_t shown = std::min(names.size(), cap(most_symptoms));
      for (const std::string& name : std::span(names).first(shown)) line("      {}", name);
      rest(names.size(), shown, "      ", "case");
    }
  }

  void improvements(const std::vector<Shift>& all) {
    if (!all.empty()) heading("Better than the baseline");
    std::map<std::string, std::vector<std::string>> names_by_change;
    for (const Shift& shift : all) names_by_change[shift.describe()].push_back(shift.name);
    for (const auto& [change, names] : names_by_change) {
      line("  {}: {}", change, list_of(names, cap(most_names)));
    }
  }

  void baseline(const Comparison& comparison) {
    line("\nBaseline: {}", comparison.origin);
    if (!comparison.not_run.empty()) {
      line("  {} passed there but not part of this run: {}",
           count_of(comparison.not_run.size(), "case"),
           list_of(comparison.not_run, cap(most_names)));
    }
    improvements(comparison.better);
    regressions(comparison.worse);
  }

  void ending() {
    const Results& results = report_.results;
    if (report_.candidate) {
      line("\nTested:");
      for (const auto& [name, value] : report_.candidate->facts()) line("  {:<15} {}", name, value);
    }
    line("");
    for (const std::string& note : results.notes) line("Note: {}", printable(note));
    if (!results.incomplete.empty()) line("Stopped early: {}", printable(results.incomplete));
    if (results.facts.requests > 0) {
      line("{} in {:.1f} s", count_of(results.facts.requests, "request"), results.facts.seconds);
    }
    const Conclusion conclusion = conclude(report_);
    line("{}: {}", paint(conclusion.word, colour_of(conclusion.status)), conclusion.detail);
  }

  const Report& report_;
  std::span<const CaseResult> cases_;
  ConsoleStyle style_;
  std::string text_;
  bool last_was_brief_ = false;
};

}  // namespace

std::string console_report(const Report& report, ConsoleStyle style) {
  return Console(report, style).text();
}

std::string finding_text(const Finding& finding, std::string_view indent, size_t most_affected) {
  std::string text;
  const auto add = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("{}{:<9} {}\n", indent, label, printable(value));
  };
  add("object", finding.object.text());
  add("request", finding.request);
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
