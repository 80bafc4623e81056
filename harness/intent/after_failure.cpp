#include "harness/intent/after_failure.h"

#include <algorithm>

#include "harness/intent/judge.h"

namespace ibconform::intent {
namespace {

// Of a record in which a host has no port, the rule itself can only say that it does not know.
void judge_presence(Inquiry& inquiry, const ReachRule& rule, Outcome& outcome) {
  Terms both = rule.from;
  both.insert(both.end(), rule.to.begin(), rule.to.end());
  HostSet lost = inquiry.select(both, Absence::breach, outcome);
  std::erase_if(lost, [](const RecordedHost* host) { return active_adapters_of(*host) > 0; });
  if (lost.empty()) return;
  outcome.findings.push_back({.symptom = "host missing",
                              .request = inquiry.intent.place(rule.line),
                              .object = inquiry.brief(lost) + " should be within reach",
                              .actual = lost.size() == 1 ? "it is cut off" : "they are cut off"});
}

void judge_succession(Inquiry& inquiry, SmRule rule, Outcome& outcome) {
  if (inquiry.blind.sms.empty() && inquiry.fabric.master() == nullptr) {
    outcome.findings.push_back({.symptom = "wrong master",
                                .request = inquiry.intent.place(rule.line),
                                .object = "An SM should be master",
                                .actual = "none is left"});
    return;
  }
  if (rule.master.empty()) return;
  if (rule.standbys)
    rule.master.insert(rule.master.end(), rule.standbys->begin(), rule.standbys->end());
  rule.standbys.reset();
  // A switch is found only while it runs an SM.
  for (const Term* term : inquiry.without_groups(rule.master)) outcome.absent.insert(term->text);
  judge(inquiry, rule, outcome);
}

}  // namespace

Inventory with_ports_down(Inventory after, const Inventory& before,
                          const std::set<PortAddress>& gone) {
  std::map<Guid, RecordedNode> absent;
  for (const PortAddress port : gone) {
    const RecordedNode* node = before.node(port.node);
    if (node != nullptr && !node->is_switch() && after.node(port.node) == nullptr)
      absent.try_emplace(port.node, *node);
  }
  for (auto& [guid, node] : absent) {
    for (RecordedPort& port : node.ports) port.peer.reset();
    after.nodes.push_back(std::move(node));
  }
  after.sort();
  for (const PortAddress port : gone) {
    if (after.port(port) != nullptr) after.at(port).state = PortState::down;
  }
  return after;
}

Outcome judge_after_failure(Inquiry& inquiry) {
  const Intent& meant = inquiry.intent;
  Outcome outcome;
  for (const HostsRule& rule : meant.hosts) judge(inquiry, rule, outcome);
  for (const ReachRule& rule : meant.reach) {
    judge_presence(inquiry, rule, outcome);
    judge(inquiry, rule, outcome);
  }
  if (!meant.reach.empty()) judge_routes(inquiry, meant.reach, outcome);
  for (const ApartRule& rule : meant.apart) judge(inquiry, rule, outcome);
  if (meant.routing) judge(inquiry, *meant.routing, outcome);
  if (meant.sm) judge_succession(inquiry, *meant.sm, outcome);
  return outcome;
}

std::vector<HostSet> sets_in_rules(Inquiry& inquiry) {
  std::vector<HostSet> sets;
  Outcome told_elsewhere;
  const auto add = [&](const Terms& terms) {
    sets.push_back(inquiry.select(terms, Absence::doubt, told_elsewhere));
  };
  for (const HostsRule& rule : inquiry.intent.hosts) add(rule.of);
  for (const ReachRule& rule : inquiry.intent.reach) {
    add(rule.from);
    add(rule.to);
  }
  for (const ApartRule& rule : inquiry.intent.apart) std::ranges::for_each(rule.groups, add);
  return sets;
}

}  // namespace ibconform::intent
