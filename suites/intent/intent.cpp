// The fabric against --intent.
#include "harness/fabric/live_routes.h"
#include "harness/intent/judge.h"
#include "harness/results/report.h"
#include "harness/runner/check.h"
#include "harness/runner/note.h"

namespace ibconform {
namespace {

using intent::Inquiry, intent::Outcome;

const intent::Intent& meant() { return declared(run_options().intent.get(), "Need::intent"); }

const routing::Graph& routes_of_hosts() {
  return per_tables().get([] { return routing::Graph(traffic_of(fabric())); });
}

Inquiry& inquiry() {
  return *per_tables().get([] {
    const DiffOptions& naming = *run_options().diff_options;
    auto made = std::make_shared<Inquiry>(meant(), record(), naming.names, naming.partition_names);
    if (is_live()) made->routes = routes_of_hosts;
    return made;
  });
}

// What cannot be told of an intent is no pass.
void conclude(const Outcome& outcome) {
  held();
  for (Finding finding : outcome.findings) {
    finding.culprit = finding.affected.empty() ? finding.request.text : finding.affected.front();
    if (finding.partition) finding.culprit = Subject::partition(*finding.partition);
    report(std::move(finding));
  }
  for (const std::string& each : outcome.notes) note(each);
  std::vector<std::string> reasons;
  for (const auto& [reason, lines] : outcome.doubts) {
    std::vector<std::string> places;
    for (const size_t line : lines) places.push_back(meant().place(line));
    if (!reasons.empty() || !outcome.findings.empty())
      note(not_checked(list_of(places, 3) + ", as " + reason));
    reasons.push_back("whether " + list_of(places, 3) + " holds, as " + reason);
  }
  if (!reasons.empty()) cannot_tell(reasons.front());
}

template <class Rule>
Outcome outcome_of(std::span<const Rule> rules) {
  Outcome outcome;
  for (const Rule& rule : rules) judge(inquiry(), rule, outcome);
  return outcome;
}

CHECK(Intent, Hosts, .id = "intent.hosts", .scope = Scope::fabric,
      .needs = {Need::intent, Need::record},
      .statement = "Each host of the intent is there, with its adapters and links") {
  Outcome outcome = outcome_of(std::span(meant().hosts));
  judge_unused_groups(inquiry(), outcome);
  need_leave(!meant().hosts.empty() || !outcome.absent.empty(), "[[hosts]] in the intent",
             Lack::subject);
  conclude(outcome);
}

CHECK(
    Intent, Reach, .id = "intent.reach", .scope = Scope::fabric,
    .needs = {Need::intent, Need::whole_record},
    .statement = "Traffic can flow between the hosts that the intent says must reach each other") {
  need_leave(!meant().reach.empty(), "[[reach]] in the intent", Lack::subject);
  Outcome outcome = outcome_of(std::span(meant().reach));
  judge_routes(inquiry(), meant().reach, outcome);
  conclude(outcome);
}

CHECK(Intent, Apart, .id = "intent.apart", .scope = Scope::fabric,
      .needs = {Need::intent, Need::record},
      .statement = "No partition lets two hosts talk that the intent says must be apart") {
  need_leave(!meant().apart.empty(), "[[apart]] in the intent", Lack::subject);
  conclude(outcome_of(std::span(meant().apart)));
}

CHECK(Intent, Sm, .id = "intent.sm", .scope = Scope::fabric, .needs = {Need::intent, Need::record},
      .statement = "The master and the standbys run where the intent says, and no other SM does") {
  need_leave(meant().sm.has_value(), "[sm] in the intent", Lack::subject);
  conclude(outcome_of(std::span(&*meant().sm, 1)));
}

CHECK(Intent, Routing, .id = "intent.routing", .scope = Scope::fabric,
      .needs = {Need::intent, Need::whole_record},
      .statement = "Under random pairings, hosts get the share of line rate that the intent asks") {
  need_leave(meant().routing.has_value(), "[routing] in the intent", Lack::subject);
  conclude(outcome_of(std::span(&*meant().routing, 1)));
}

}  // namespace
}  // namespace ibconform
