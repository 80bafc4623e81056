// [sm]: where the master and the standbys run.
#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/intent/judge.h"

namespace ibconform::intent {
namespace {

// A host, or a managed switch.
struct SmPlace {
  std::string name;  // Safe to print.
  std::set<Guid> nodes;
};

struct RunningSm {
  RecordedSm sm;
  Guid node;
  std::string name;
  Subject port;
};

std::string switch_name(const RecordedNode& node) {
  const std::string name = short_name_in(node.description.value_or(""));
  return name.empty() ? to_text(node.guid) : printable(name);
}

bool names_switch(const std::string& word, const RecordedNode& node) {
  const auto fits = [&](const std::string& name) { return glob_matches(word, name); };
  return node.is_switch() &&
         (parse_hex(word) == raw(node.guid) ||
          std::ranges::any_of(spellings_in(node.description.value_or("")), fits));
}

// Only a switch that runs an SM is worth looking for.
std::vector<SmPlace> places_in(Inquiry& inquiry, const Terms& terms,
                               std::span<const RunningSm> running, Outcome& outcome) {
  std::vector<SmPlace> places;
  for (const Term* term : inquiry.without_groups(terms)) {
    const FoundHosts& found = inquiry.find(*term);
    for (const RecordedHost* host : found.hosts) {
      SmPlace& place = places.emplace_back(SmPlace{host->label()});
      for (const HostAdapter& adapter : host->adapters) place.nodes.insert(adapter.node->guid);
    }
    for (const std::string& word : found.unknown) {
      const size_t earlier = places.size();
      for (const RunningSm& each : running) {
        const RecordedNode* node = inquiry.fabric.node(each.node);
        if (node && names_switch(word, *node)) places.push_back({each.name, {each.node}});
      }
      if (places.size() == earlier) inquiry.report_absent(*term, Absence::breach, outcome);
    }
  }
  return places;
}

std::vector<RunningSm> running_sms(const Inquiry& inquiry) {
  std::vector<RunningSm> all;
  for (const RecordedSm& sm : *inquiry.fabric.sms) {
    const std::optional<PortAddress> at = inquiry.fabric.address_of(sm.port_guid);
    const RecordedHost* host = inquiry.index.with_guid(sm.port_guid);
    std::string name = to_text(sm.port_guid);
    if (at) name = host ? host->label() : switch_name(inquiry.fabric.owner(*at));
    all.push_back({sm, at ? at->node : Guid{}, name, NamedPort{name, sm.port_guid}});
  }
  return all;
}

bool is_at_one_of(const RunningSm& sm, std::span<const SmPlace> places) {
  return std::ranges::any_of(places,
                             [&](const SmPlace& place) { return place.nodes.contains(sm.node); });
}

void judge_master(const Inquiry& inquiry, const SmRule& rule, std::span<const RunningSm> running,
                  std::span<const SmPlace> places, Outcome& outcome) {
  std::vector<std::string> masters;
  Finding finding{.symptom = "wrong master",
                  .request = inquiry.intent.place(rule.line),
                  .object = "The master SM should run on " + to_text(rule.master),
                  .expected = "one master, on " + to_text(rule.master)};
  bool is_right = false;
  for (const RunningSm& each : running) {
    if (each.sm.state != SmState::master) continue;
    masters.push_back(fmt::format("{} (priority {})", each.name, each.sm.priority));
    finding.affected.push_back(each.port);
    is_right = masters.size() == 1 && is_at_one_of(each, places);
  }
  if (is_right) return;
  finding.actual = masters.empty() ? "there is none"
                                   : fmt::format("it runs on {}", fmt::join(masters, " and on "));
  outcome.findings.push_back(std::move(finding));
}

void judge_standby(const Inquiry& inquiry, const SmRule& rule, std::span<const RunningSm> running,
                   const SmPlace& place, Outcome& outcome) {
  std::string actual = "it runs none";
  for (const RunningSm& each : running) {
    if (!place.nodes.contains(each.node)) continue;
    // Whether it may be master is for `master` to say.
    if (each.sm.state == SmState::standby ||
        (each.sm.state == SmState::master && !rule.master.empty()))
      return;
    actual = "its SM is in state " + to_text(each.sm.state);
  }
  outcome.findings.push_back({.symptom = "standby missing",
                              .request = inquiry.intent.place(rule.line),
                              .object = place.name + " should run a standby SM",
                              .expected = "a standby",
                              .actual = actual});
}

}  // namespace

void judge(Inquiry& inquiry, const SmRule& rule, Outcome& outcome) {
  if (!inquiry.blind.sms.empty()) {
    outcome.doubts[inquiry.blind.sms].insert(rule.line);
    return;
  }
  const std::vector<RunningSm> running = running_sms(inquiry);
  const std::vector<SmPlace> masters = places_in(inquiry, rule.master, running, outcome);
  if (!masters.empty()) judge_master(inquiry, rule, running, masters, outcome);
  if (!rule.standbys) return;
  if (!inquiry.blind.hosts.empty()) outcome.doubts[inquiry.blind.hosts].insert(rule.line);
  const std::vector<SmPlace> standbys = places_in(inquiry, *rule.standbys, running, outcome);
  for (const SmPlace& place : standbys) judge_standby(inquiry, rule, running, place, outcome);
  for (const RunningSm& each : running) {
    if (each.sm.state == SmState::master || is_at_one_of(each, standbys) ||
        is_at_one_of(each, masters))
      continue;
    outcome.findings.push_back(
        {.symptom = "unplanned SM",
         .request = inquiry.intent.place(rule.line),
         .object = each.name + " should run no SM",
         .expected = "no SM but the master and the standbys",
         .actual = fmt::format("it runs one, of priority {}", each.sm.priority),
         .affected = {each.port}});
  }
}

}  // namespace ibconform::intent
