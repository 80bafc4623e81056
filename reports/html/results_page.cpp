#include <fmt/core.h>

#include <algorithm>

#include "harness/base/hostlist.h"
#include "harness/base/text.h"
#include "harness/diagnosis/advice.h"
#include "harness/diagnosis/diagnosis.h"
#include "harness/results/baseline.h"
#include "harness/results/fleet.h"
#include "harness/routing/route_report.h"
#include "harness/trials/briefing.h"
#include "harness/trials/candidate.h"
#include "harness/trials/drills.h"
#include "reports/html/fabric_map.h"
#include "reports/html/html.h"
#include "reports/html/page.h"

namespace ibconform {
namespace {

using Cases = std::vector<const CaseResult*>;

bool is_routine(Verdict verdict) { return verdict < Verdict::warning; }

// What the entries of every verdict have in common.
Entry entry_for(const Cases& cases, std::string title, bool has_the_check = true) {
  const CaseResult& first = *cases[0];
  Entry entry{.id = first.name(),
              .label = to_text(first.verdict),
              .tone = to_text(first.verdict),
              .title = std::move(title),
              .routine = is_routine(first.verdict)};
  if (cases.size() > 1 || !first.variant.empty() || !has_the_check) {
    for (const CaseResult* result : cases) entry.names.push_back(result->name());
  }
  return entry;
}

Entry entry_of(const Problem& problem) {
  const CaseResult& first = *problem.cases[0];
  Entry entry = entry_for(problem.cases, first.check.id + ": " + problem.findings[0]->symptom);
  entry.remarks = {rule_of(first.check), first.verdict == Verdict::error ? "" : first.reason};
  entry.columns = {"Object", "Request", "Expected", "Actual", "What to do"};
  const bool one_remedy = std::ranges::all_of(problem.findings, [&](const Finding* finding) {
    return finding->remedy == problem.findings[0]->remedy;
  });
  if (one_remedy && !entry.routine) entry.remedy = remedy_for(first, *problem.findings[0]);
  for (const Finding* finding : problem.findings) {
    entry.rows.push_back({{finding->place().text(), finding->request.text, finding->expected,
                           finding->actual, one_remedy ? "" : finding->remedy}});
    for (const Subject& other : finding->affected) {
      entry.rows.push_back({.cells = {other.text()}, .follows = true});
    }
  }
  return entry;
}

Entry entry_of(const Reason& reason) {
  Entry entry = entry_for(reason.cases, reason.text, false);
  entry.columns = {"Check", "Rule"};
  for (const CaseResult* result : reason.cases) {
    if (entry.rows.empty() || entry.rows.back().cells[0] != result->check.id) {
      entry.rows.push_back({{result->check.id, rule_of(result->check)}});
    }
  }
  return entry;
}

class ResultsPage {
 public:
  explicit ResultsPage(const Report& report)
      : report_(report),
        cases_(report.results.cases),
        map_(report.map ? *report.map : FabricMap{}),
        page_{.command = report.command,
              .conclusion = conclude(report),
              .sections = sections_of(report)} {}

  std::string html() && {
    add_run_facts();
    add_picture();
    for (const Verdict verdict : all_verdicts) add_cases(verdict);
    // What sums up the cases links to them, so it is made after them and put in front.
    const auto about_cases = std::ssize(page_.entries);
    if (report_.baseline) {
      add_shifts(report_.baseline->worse, "worse", "fail");
      add_shifts(report_.baseline->better, "better", "pass");
    }
    if (report_.fleet) add_hosts(*report_.fleet);
    std::rotate(page_.entries.begin(), page_.entries.begin() + about_cases, page_.entries.end());
    add_diagnosis(diagnose(report_));
    return html_of(page_);
  }

 private:
  void add_run_facts() {
    const RunFacts& facts = report_.results.facts;
    const bool on_a_twin = report_.candidate && !report_.qualification;
    page_.headline = {
        {"Command", "ibconform " + report_.command},
        {"Started", facts.started},
        {on_a_twin ? "Subnet manager of the simulated twin" : "Subnet manager", facts.sm}};
    page_.facts = {
        {"Run at", std::string(trim(facts.host + ' ' + facts.port + ' ' + facts.port_guid))},
        {"Access", to_text(facts.level) + (facts.trusted ? ", trusted" : ", untrusted")},
        {"Known deviations of", facts.sm_profile},
        {"Cost", fmt::format("{} in {:.1f} s", count_of(facts.requests, "request"), facts.seconds)},
        {"ibconform", facts.version}};
    if (report_.baseline) page_.headline.emplace_back("Baseline", report_.baseline->origin);
    if (!report_.candidate) return;
    if (on_a_twin) {
      page_.headline.emplace_back("Tested", report_.candidate->title());
      page_.headline.emplace_back("On a twin of", report_.candidate->twin_of);
      const size_t drills = report_.drills ? report_.drills->drills.size() : 0;
      page_.headline.emplace_back("Drills played", drills == 0 ? "none" : std::to_string(drills));
      page_.briefing = briefing_of(report_);
      if (const std::string rest = not_rehearsed(report_); !rest.empty())
        page_.briefing.push_back(rest);
      if (report_.drills) page_.drills = drill_sentences(*report_.drills);
    }
    for (const auto& [name, value] : report_.candidate->facts()) {
      page_.facts.emplace_back("Tested " + name, value);
    }
  }

  // The pictures of routes say more about routes than that of the fabric does.
  void add_picture() {
    if (report_.routes && map_.nodes.empty()) map_.add(report_.routes->graph);
    if (map_.nodes.empty()) return;
    map_.mark(report_.results);
    page_.sections.insert(report_.routes ? page_.sections.end() : page_.sections.begin(),
                          section_of(map_));
  }

  void add_entry(Entry entry, const Cases& cases, const std::string& symptom = {}) {
    const std::string id = page_.add(std::move(entry));
    for (const CaseResult* result : cases) ids_[result->name()].emplace(symptom, id);
  }

  // The entry that has this symptom of the case, or else any that has the case.
  std::string id_of(const std::string& case_name, const std::string& symptom = {}) const {
    const auto own = ids_.find(case_name);
    if (own == ids_.end()) return {};
    const auto exact = own->second.find(symptom);
    return (exact == own->second.end() ? own->second.begin() : exact)->second;
  }

  void add_passes() {
    for (const auto check : by_check(cases_)) {
      Cases passed;
      for (const CaseResult& result : check) {
        if (result.verdict == Verdict::pass) passed.push_back(&result);
      }
      if (passed.empty()) continue;
      Entry entry = entry_for(passed, fmt::format("{}: {} of {}", check[0].check.id, passed.size(),
                                                  count_of(check.size(), "case")));
      entry.remarks = {rule_of(check[0].check)};
      add_entry(std::move(entry), passed);
    }
  }

  void add_cases(Verdict verdict) {
    const size_t count = count_with(cases_, verdict);
    if (count == 0) return;
    page_.filters.push_back({to_text(verdict), to_text(verdict), count_text(verdict, count)});
    if (verdict == Verdict::pass) return add_passes();
    // A merged error is a finding, with its hosts.
    const bool reason_is_news = verdict == Verdict::error && !report_.fleet;
    for (Reason& reason : reasons_for(cases_, verdict)) {
      std::erase_if(reason.cases, [&](const CaseResult* result) {
        return !reason_is_news && !result->findings.empty();
      });
      if (!reason.cases.empty()) add_entry(entry_of(reason), reason.cases);
    }
    for (const Problem& problem : problems_with(cases_, verdict)) {
      add_entry(entry_of(problem), problem.cases, problem.findings[0]->symptom);
    }
  }

  void add_shifts(const std::vector<Shift>& shifts, const std::string& label,
                  const std::string& tone) {
    if (shifts.empty()) return;
    Entry entry{.id = label,
                .label = label,
                .tone = tone,
                .title = count_of(shifts.size(), "case") + ", against the baseline",
                .columns = {"Case", "Change"},
                .routine = tone == "pass"};
    for (const Shift& shift : shifts) {
      entry.rows.push_back({.cells = {shift.name, shift.describe()},
                            .leads_to = id_of(shift.name, shift.new_symptom)});
      for (const std::string& object : shift.new_objects) {
        entry.rows.push_back({.cells = {object}, .follows = true});
      }
    }
    page_.add(std::move(entry));
    page_.filters.push_back({label, tone, fmt::format("{} {}", shifts.size(), label)});
  }

  void add_hosts(const Fleet& fleet) {
    for (const HostsAlike& alike : hosts_alike(fleet)) {
      Entry entry{.id = "hosts/" + alike.hosts->front(),
                  .label = "hosts",
                  .tone = to_text(alike.groups[0]->verdict),
                  .title = describe_hosts(*alike.hosts),
                  .columns = {"Case", "Verdict", "Finding"}};
      for (const HostGroup* group : alike.groups) {
        entry.rows.push_back({.cells = {group->case_name, to_text(group->verdict), group->symptom},
                              .leads_to = id_of(group->case_name, group->symptom)});
      }
      // A range such as node[01-40] would hide node17 from a search.
      if (alike.hosts->size() > 1) entry.names = *alike.hosts;
      page_.add(std::move(entry));
    }
    Entry roll{.id = "hosts",
               .label = "hosts",
               .tone = "skipped",
               .title = count_of(fleet.ports.size(), "host") + " reported",
               .columns = {"Host", "Port", "Link", "Partitions"},
               .routine = true};
    for (const ReportingPort& port : fleet.ports) {
      roll.rows.push_back({{port.host, port.port, port.link, port.partitions}});
    }
    page_.add(std::move(roll));
    page_.filters.push_back(
        {"hosts", "skipped", count_of(fleet.reported.size() + fleet.missing.size(), "host")});
  }

  Caveat caveat_of(const Reason& reason) const {
    return {reason.text,
            {count_of(reason.cases.size(), "case"), id_of(reason.cases[0]->name())},
            check_ids(reason.cases)};
  }

  PageCause cause_of(const Cause& cause) const {
    PageCause shown{.label = to_text(cause.verdict),
                    .tone = to_text(cause.verdict),
                    .sentence = cause.sentence,
                    .consequences = cause.consequences,
                    .remedy = cause.remedy,
                    .culprit = map_.first_drawn(cause.culprit.guids())};
    if (cause.in_baseline) shown.sentence += " The baseline has this too.";
    std::set<std::string_view> checks;
    for (const auto& [result, finding] : cause.sightings) {
      if (!checks.insert(result->check.id).second) continue;
      shown.evidence.push_back(
          {result->check.id, id_of(result->name(), finding == nullptr ? "" : finding->symptom)});
    }
    return shown;
  }

  void add_diagnosis(const Diagnosis& diagnosis) {
    page_.next_step = diagnosis.next_step;
    page_.notes = diagnosis.notes;
    if (const std::string& why = report_.results.incomplete; !why.empty()) {
      page_.unchecked.push_back({"The run stopped early: " + why});
    }
    if (report_.fleet && !report_.fleet->missing.empty()) {
      page_.unchecked.push_back({"No results came from " + describe_hosts(report_.fleet->missing)});
    }
    Reason undecided{"could not tell, for the reasons under Causes"};
    for (const CaseResult& result : cases_) {
      if (result.verdict == Verdict::error) undecided.cases.push_back(&result);
    }
    if (!undecided.cases.empty()) page_.unchecked.push_back(caveat_of(undecided));
    // How a twin differs from the fabric, or the routes from the traffic, matters more than skips.
    const auto add_gaps = [&](bool weighty) {
      for (const Note& gap : diagnosis.unchecked) {
        if ((gap.kind == Note::Kind::twin_limit || gap.kind == Note::Kind::adaptive_routing) ==
            weighty)
          page_.unchecked.push_back({gap.sentence()});
      }
    };
    add_gaps(true);
    for (const Reason& reason : diagnosis.skipped) page_.unchecked.push_back(caveat_of(reason));
    add_gaps(false);
    if (report_.baseline && !report_.baseline->not_run.empty()) {
      const std::vector<std::string>& names = report_.baseline->not_run;
      page_.unchecked.push_back({"passed in the baseline, and not part of this run",
                                 {count_of(names.size(), "case")},
                                 names});
    }
    for (const Reason& reason : diagnosis.known) page_.known.push_back(caveat_of(reason));
    for (const Reason& reason : diagnosis.inapplicable)
      page_.inapplicable.push_back(caveat_of(reason));
    for (const Cause& cause : diagnosis.causes) {
      if (!cause.of_a_fixture) page_.causes.push_back(cause_of(cause));
    }
  }

  const Report& report_;
  std::span<const CaseResult> cases_;
  FabricMap map_;
  Page page_;
  std::map<std::string, std::map<std::string, std::string>> ids_;  // By case, then by symptom.
};

}  // namespace

std::string html_report(const Report& report) { return ResultsPage(report).html(); }

}  // namespace ibconform
