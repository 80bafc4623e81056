// [[hosts]]: each is there, with its adapters and links.
#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/intent/judge.h"
#include "harness/inventory/planes.h"

namespace ibconform::intent {
namespace {

void judge_adapters(Inquiry& inquiry, const HostsRule& rule, const HostSet& hosts,
                    Outcome& outcome) {
  std::map<size_t, HostSet> by_count;
  for (const RecordedHost* host : hosts) {
    const size_t count = active_adapters_of(*host);
    if (count == 0 || count != rule.adapters.value_or(count)) by_count[count].push_back(host);
  }
  for (const auto& [count, odd] : by_count) {
    const bool are_fewer = count < rule.adapters.value_or(1);
    if (are_fewer && rule.adapters && !inquiry.blind.hosts.empty()) continue;
    if (!are_fewer && !inquiry.fabric.knows.whole_nodes) {
      outcome.doubts["a list of ports does not say which are of one adapter"].insert(rule.line);
    } else {
      const std::string wanted = count_of(rule.adapters.value_or(1), "active adapter");
      outcome.findings.push_back(
          {.symptom = are_fewer ? "too few adapters" : "too many adapters",
           .request = inquiry.intent.place(rule.line),
           .object = fmt::format("{} should have {}", inquiry.brief(odd), wanted),
           .expected = wanted,
           .actual = fmt::format("{} {}", odd.size() == 1 ? "it has" : "each has", count),
           .affected = labels_of(ports_of(odd))});
    }
  }
}

// Nothing if the record cannot tell.
std::optional<bool> runs_at(const Inventory& fabric, LinkMode port, LinkMode wanted) {
  if (port.width == Width{} || port.speed == Speed{}) return std::nullopt;
  if (port.width != wanted.width) return false;
  if (port.speed == fabric.knows.fastest && wanted.speed >= port.speed &&
      fabric.knows.fastest != Speed::xdr)
    return std::nullopt;
  if (port.speed != wanted.speed) return false;
  // An SA shows FDR10 as QDR.
  if (wanted.fdr10 && fabric.knows.sa_records) return std::nullopt;
  return port.fdr10 == wanted.fdr10;
}

void judge_links(Inquiry& inquiry, const HostsRule& rule, const HostSet& hosts, Outcome& outcome) {
  std::map<std::string, std::vector<HostPort>> by_link;
  for (const HostPort& each : ports_of(hosts)) {
    const LinkMode link = whole_link(*each.adapter->node, *each.port);
    const std::optional<bool> is_right = runs_at(inquiry.fabric, link, *rule.link);
    if (is_right == false) by_link[link_text(link)].push_back(each);
    if (is_right.has_value()) continue;
    outcome
        .doubts[fmt::format("{} cannot show that a link is {}", printable(inquiry.fabric.origin),
                            link_text(*rule.link))]
        .insert(rule.line);
  }
  for (const auto& [link, ports] : by_link) {
    outcome.findings.push_back(
        {.symptom = "wrong link",
         .request = inquiry.intent.place(rule.line),
         .object = fmt::format("{} should run at {}", inquiry.brief(ports), link_text(*rule.link)),
         .expected = link_text(*rule.link),
         .actual = (ports.size() == 1 ? "the link is " : "the links are ") + link,
         .affected = labels_of(ports)});
  }
}

}  // namespace

void judge(Inquiry& inquiry, const HostsRule& rule, Outcome& outcome) {
  const HostSet hosts = inquiry.select(rule.of, Absence::breach, outcome);
  if (!inquiry.blind.hosts.empty() && (rule.adapters || rule.link))
    outcome.doubts[inquiry.blind.hosts].insert(rule.line);
  judge_adapters(inquiry, rule, hosts, outcome);
  if (rule.link) judge_links(inquiry, rule, hosts, outcome);
}

void judge_unused_groups(Inquiry& inquiry, Outcome& outcome) {
  const Intent& intent = inquiry.intent;
  std::set<const Terms*> used;
  const auto note_uses = [&](const Terms& terms) {
    for (const Term& term : terms) used.insert(intent.group_named(term, &terms));
  };
  for (const auto& [name, group] : intent.groups) note_uses(group);
  for (const HostsRule& rule : intent.hosts) note_uses(rule.of);
  for (const ReachRule& rule : intent.reach) {
    note_uses(rule.from);
    note_uses(rule.to);
  }
  for (const ApartRule& rule : intent.apart) std::ranges::for_each(rule.groups, note_uses);
  if (intent.sm) note_uses(intent.sm->master);
  if (intent.sm && intent.sm->standbys) note_uses(*intent.sm->standbys);
  for (const auto& [name, group] : intent.groups) {
    if (used.contains(&group)) continue;
    for (const Term* term : inquiry.without_groups(group)) {
      if (inquiry.find(*term).hosts.empty()) inquiry.report_absent(*term, Absence::breach, outcome);
    }
  }
}

}  // namespace ibconform::intent
