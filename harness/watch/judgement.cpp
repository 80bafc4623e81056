#include "harness/watch/judgement.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "harness/base/text.h"
#include "harness/fabric/pkey_tables.h"
#include "harness/results/catalogue.h"
#include "harness/results/report.h"

namespace ibconform::watching {
namespace {

DeclaredCheck rule(const char* id, const char* statement) {
  return DeclaredCheck({.id = id, .scope = Scope::events, .statement = statement});
}

const std::array<DeclaredCheck, 8> rules{
    rule("watch.groups", "Every multicast group that went has come back"),
    rule("watch.masters",
         "At the end there is one master, and each other SM that was seen is a standby"),
    rule("watch.memberships", "Every multicast member that went has joined again"),
    rule("watch.nodes", "Every node that left has come back"),
    rule("watch.outages",
         "The SA came back from each outage, within --max-outage if that is given"),
    rule("watch.pkeys", "Every port holds the P_Keys that it did at first"),
    rule("watch.services", "Every service that went is registered again"),
    rule("watch.subscriptions", "Every subscription that went is there again")};

CaseResult case_for(const std::string& topic, std::vector<Finding> findings) {
  CaseResult result{.check = check_named("watch." + topic),
                    .verdict = Verdict::pass,
                    .findings = std::move(findings)};
  for (const Finding& finding : result.findings) {
    result.verdict = std::max(result.verdict, finding.advisory ? Verdict::warning : Verdict::fail);
  }
  return result;
}

// A failure stands, whatever else is unknown.
void leave_open(CaseResult& result, Verdict verdict, std::string reason) {
  if (result.verdict == Verdict::fail) return;
  if (verdict == Verdict::skipped && !result.findings.empty()) return;
  result.verdict = verdict;
  result.reason = std::move(reason);
}

CaseResult outage_case(const Timeline& timeline) {
  auto [findings, doubt] = judge_outages(timeline);
  CaseResult result = case_for("outages", std::move(findings));
  if (!doubt.empty()) leave_open(result, Verdict::error, doubt);
  return result;
}

// The remedy for a plain loss is in the advice for its check.
Finding finding_for(const Timeline& timeline, const Absence& absence) {
  Finding finding{.symptom = "did not come back",
                  .object = absence.what,
                  .expected = "there at the end",
                  .actual = "missing since " + timeline.utc_at(absence.since),
                  .advisory = !absence.is_a_loss()};
  if (absence.kind == Watched::memberships) {
    finding.symptom = "members did not join again";
  }
  if (absence.fate == Absence::Fate::with_its_port) {
    finding.symptom = "gone with a port that did not come back";
    finding.remedy = "Bring the port back first: see watch.nodes.";
  } else if (absence.fate == Absence::Fate::on_demand) {
    finding.symptom = "send-only members have not joined again";
    finding.remedy = "Nothing, as a rule: a host joins again when it next sends to the group.";
  } else if (absence.fate == Absence::Fate::short_lived) {
    finding.symptom = "came just before the trouble, and went with it";
    finding.remedy = "Nothing, if its job or its program has ended. If not, restart that.";
  } else if (absence.fate == Absence::Fate::left) {
    finding.symptom = "went while the SM was undisturbed";
    finding.remedy =
        "Nothing, if its job or its program has ended. If not, read the master's log "
        "for that time.";
  }
  return finding;
}

// The ports whose memberships have changed in one way are one finding.
std::vector<Finding> pkey_findings(const Timeline& timeline) {
  std::vector<Finding> findings;
  std::map<std::string, size_t> places;
  for (const Absence& absence : timeline.absences) {
    if (absence.kind != Watched::pkeys) continue;
    const auto [place, is_new] = places.try_emplace(
        membership_change(absence.pkeys_before, absence.pkeys_after), findings.size());
    if (!is_new) {
      findings[place->second].affected.push_back(absence.what);
      continue;
    }
    const bool has_new_master = timeline.reigns.size() > 1 &&
                                timeline.reigns.back().master != timeline.reigns.front().master;
    findings.push_back(
        {.symptom = has_new_master ? "other P_Keys under the new master" : "other P_Keys",
         .object = absence.what,
         .expected = pkey_table_text(absence.pkeys_before),
         .actual = pkey_table_text(absence.pkeys_after)});
  }
  return findings;
}

// The members that one group has lost in one way are one finding, dated by the first to go.
std::vector<Finding> findings_for(const Timeline& timeline, Watched kind) {
  if (kind == Watched::pkeys) return pkey_findings(timeline);
  std::vector<Finding> findings;
  std::map<std::pair<std::string, Absence::Fate>, size_t> places;
  std::vector<Absence> absences = timeline.absences;
  std::ranges::stable_sort(absences, {}, &Absence::since);
  for (const Absence& absence : absences) {
    if (absence.kind != kind || absence.fate == Absence::Fate::expired) continue;
    const auto [place, is_new] =
        places.try_emplace({absence.what.text(), absence.fate}, findings.size());
    if (is_new) findings.push_back(finding_for(timeline, absence));
    if (!absence.member.empty()) findings[place->second].affected.push_back(absence.member);
  }
  return findings;
}

// A table says what was lost only if it was read before the first outage and after the last.
void allow_for_gaps(CaseResult& result, const Timeline& timeline, const Feed& feed, double end) {
  const std::vector<Outage>& outages = timeline.outages;
  const auto first_loss = std::ranges::find(outages, false, &Outage::only_held_up);
  if (!feed.lack.empty()) {
    leave_open(result, Verdict::skipped, "needs " + feed.lack);
    if (feed.needs_key) result.lack = Lack::key;
  } else if (feed.last_read < end && !outages.empty() && !outages.back().ended) {
    leave_open(result, Verdict::skipped, "needs an SA that answers at the end");
  } else if (feed.last_read < end) {
    leave_open(result, Verdict::error, "could not be read at the end: " + feed.problem);
  } else if ((feed.kind || feed.of_hidden_groups) && first_loss != outages.end() &&
             first_loss->start < *feed.first_read) {
    leave_open(
        result, Verdict::error,
        "could not tell what the first outage lost, since it began before the first reading");
  } else if (feed.kind == Watched::pkeys &&
             timeline.headcounts.at(raw(Watched::pkeys)).back().count == 0) {
    leave_open(result, Verdict::error, "the SA shows the P_Keys of no port");
  }
}

void add_notes(const Timeline& timeline, std::vector<Note>& notes) {
  std::vector<std::string> expired;
  for (const Absence& absence : timeline.absences) {
    if (absence.fate == Absence::Fate::expired) expired.push_back(absence.what.text());
  }
  if (!expired.empty()) {
    notes.push_back("Not counted as lost, since a lease ran out: " + list_of(expired, 4) + '.');
  }
  double blind_seconds = 0;
  for (const Span blind : timeline.blind_spells) blind_seconds += blind.to - blind.from;
  if (blind_seconds > 0) {
    notes.push_back(not_checked(
        fmt::format("outages in the {:.1f} s for which this program was held up", blind_seconds)));
  }
  notes.push_back(
      not_checked("nodes, P_Keys, jobs' groups, services and subscriptions outside this port's "
                  "partitions, which the SA does not show"));
}

}  // namespace

Results judge_watch(const Timeline& timeline, const std::vector<Feed>& feeds, double end,
                    const std::vector<Finding>& sm_findings) {
  Results results;
  results.cases.push_back(outage_case(timeline));
  for (const Feed& feed : feeds) {
    if (feed.of_hidden_groups) {
      if (!feed.lack.empty()) continue;
      allow_for_gaps(*std::ranges::find(results.cases, "watch.memberships", &CaseResult::name),
                     timeline, feed, end);
      continue;
    }
    if (feed.kind) {
      results.cases.push_back(case_for(to_text(*feed.kind), findings_for(timeline, *feed.kind)));
    } else if (feed.request.layout == &SmInfoRecord::layout) {
      results.cases.push_back(case_for("masters", sm_findings));
    } else {
      if (feed.last_read < end && timeline.sa_answers) {
        results.notes.push_back(
            not_checked("whether there is an SM that the master does not list"));
      }
      continue;
    }
    allow_for_gaps(results.cases.back(), timeline, feed, end);
  }
  std::ranges::sort(results.cases, {}, &CaseResult::name);
  add_notes(timeline, results.notes);
  return results;
}

}  // namespace ibconform::watching
