#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/results/baseline.h"
#include "harness/results/candidate.h"
#include "harness/results/digest.h"
#include "harness/results/fleet.h"
#include "harness/results/hostlist.h"
#include "reports/html/fabric_map.h"
#include "reports/html/html.h"
#include "reports/html/page.h"

namespace ibconform {
namespace {

constexpr size_t most_names_on_a_page = 40;

std::vector<std::string> names_of(const std::vector<const CaseResult*>& cases) {
  std::vector<std::string> names;
  for (const CaseResult* result : cases) names.push_back(result->name());
  return names;
}

Entry entry_of(const Problem& problem, Verdict verdict) {
  const CaseResult& first = *problem.cases[0];
  Entry entry{.label = to_text(verdict),
              .tone = to_text(verdict),
              .title = first.check.id + ": " + problem.findings[0]->symptom,
              .remarks = {rule_of(first.check), verdict == Verdict::error ? "" : first.reason},
              .columns = {"Object", "Request", "Expected", "Actual"},
              .routine = verdict == Verdict::known};
  if (problem.cases.size() > 1 || !first.variant.empty()) {
    entry.remarks.push_back("In " + list_of(names_of(problem.cases), most_names_on_a_page));
  }
  for (const Finding* finding : problem.findings) {
    entry.rows.push_back(
        {finding->object.text(), finding->request, finding->expected, finding->actual});
    for (const Subject& other : finding->affected)
      entry.rows.push_back({"↳ " + other.text(), "", "", ""});
  }
  return entry;
}

Entry entry_of(const Reason& reason, Verdict verdict) {
  Entry entry{.label = to_text(verdict),
              .tone = to_text(verdict),
              .title = reason.text,
              .remarks = {count_of(reason.cases.size(), "case")},
              .columns = {"Check", "Rule"},
              .routine = verdict == Verdict::skipped};
  for (const CaseResult* result : reason.cases) {
    if (entry.rows.empty() || entry.rows.back()[0] != result->check.id) {
      entry.rows.push_back({result->check.id, rule_of(result->check)});
    }
  }
  return entry;
}

void add_passes(Page& page, std::span<const CaseResult> cases) {
  for (const auto check : by_check(cases)) {
    const size_t passed = count_with(check, Verdict::pass);
    if (passed == 0) continue;
    page.entries.push_back({.label = "pass",
                            .tone = "pass",
                            .title = fmt::format("{}: {} of {}", check[0].check.id, passed,
                                                 count_of(check.size(), "case")),
                            .remarks = {rule_of(check[0].check)},
                            .routine = true});
  }
}

void add_cases(Page& page, const Report& report) {
  const std::span<const CaseResult> cases = report.results.cases;
  for (const Verdict verdict : all_verdicts) {
    if (verdict == Verdict::pass) add_passes(page, cases);
    // A merged error is a finding, with its hosts.
    if ((verdict == Verdict::error && !report.fleet) || verdict == Verdict::skipped) {
      for (const Reason& reason : reasons_for(cases, verdict)) {
        page.entries.push_back(entry_of(reason, verdict));
      }
    }
    for (const Problem& problem : problems_with(cases, verdict)) {
      page.entries.push_back(entry_of(problem, verdict));
    }
  }
}

void add_shifts(Page& page, const std::vector<Shift>& shifts, const std::string& label,
                const std::string& tone) {
  if (shifts.empty()) return;
  Entry entry{.label = label,
              .tone = tone,
              .title = count_of(shifts.size(), "case") + ", against the baseline",
              .columns = {"Case", "Change", "New objects"},
              .routine = tone == "pass"};
  for (const Shift& shift : shifts) {
    entry.rows.push_back(
        {shift.name, shift.describe(), list_of(shift.new_objects, most_names_on_a_page)});
  }
  page.entries.push_back(std::move(entry));
}

void add_hosts(Page& page, const Fleet& fleet) {
  for (const HostsAlike& alike : hosts_alike(fleet)) {
    Entry entry{.label = "hosts",
                .tone = to_text(alike.groups[0]->verdict),
                .title = describe_hosts(*alike.hosts),
                .columns = {"Verdict", "Case", "Finding"}};
    for (const HostGroup* group : alike.groups) {
      entry.rows.push_back({to_text(group->verdict), group->case_name, group->symptom});
    }
    // A range such as node[01-40] would hide node17 from a search.
    if (alike.hosts->size() > 1) entry.remarks = {list_of(*alike.hosts, 200)};
    page.entries.push_back(std::move(entry));
  }
}

}  // namespace

std::string html_report(const Report& report) {
  const Results& results = report.results;
  const RunFacts& facts = results.facts;
  Page page{
      .command = report.command,
      .conclusion = conclude(report),
      .facts = {{"Subnet manager", facts.sm},
                {"From", std::string(trim(facts.host + ' ' + facts.port + ' ' + facts.port_guid))},
                {"Access", to_text(facts.level) + (facts.trusted ? ", trusted" : ", untrusted")},
                {"Started", facts.started},
                {"Cost",
                 fmt::format("{} in {:.1f} s", count_of(facts.requests, "request"), facts.seconds)},
                {"ibconform " + report.command, facts.version}},
      .notes = results.notes,
      .sections = sections_of(report)};
  if (!results.incomplete.empty()) page.notes.push_back("Stopped early: " + results.incomplete);
  if (report.baseline) {
    page.facts.emplace_back("Baseline", report.baseline->origin);
    add_shifts(page, report.baseline->worse, "worse", "fail");
    add_shifts(page, report.baseline->better, "better", "pass");
  }
  if (report.candidate) {
    for (const auto& [name, value] : report.candidate->facts())
      page.facts.emplace_back("Tested " + name, value);
  }
  if (report.fleet) add_hosts(page, *report.fleet);
  add_cases(page, report);

  FabricMap map = report.map ? *report.map : FabricMap{};
  map.mark(results);
  page.map = &map;
  return html_of(page);
}

}  // namespace ibconform
