#include "harness/intent/draft.h"

#include <fmt/format.h>

#include "harness/base/screen.h"
#include "harness/base/text.h"
#include "harness/bundle/gzip.h"
#include "harness/intent/draft_names.h"
#include "harness/intent/judge.h"
#include "harness/inventory/planes.h"

namespace ibconform::intent {
namespace {

// Empty if the rules hold.
std::string objection_in(const Outcome& outcome) {
  for (const Finding& finding : outcome.findings) {
    if (!finding.advisory) return finding.object.text() + ": " + finding.actual;
  }
  return outcome.doubts.empty() ? "" : outcome.doubts.begin()->first;
}

std::string with_prefix(std::string_view prefix, std::string_view lines) {
  std::string text;
  while (!lines.empty()) {
    const size_t size = std::min(lines.find('\n'), lines.size() - 1) + 1;
    text += fmt::format("{}{}", prefix, lines.substr(0, size));
    lines.remove_prefix(size);
  }
  return text;
}

std::string comment(std::string_view text) {
  return with_prefix("#", wrapped(" ", printable(text), 1));
}

std::string seal_of(std::string_view text) {
  const uint32_t sum = crc32_with(0, Bytes(text.begin(), text.end()));
  return fmt::format("\n# Once this file is edited, --draft will not replace it ({:08x}).\n", sum);
}

// The number of active adapters, and their link if all have the same.
using Build = std::pair<size_t, std::string>;

Build build_of(const RecordedHost& host) {
  std::set<std::string> links;
  for (const HostPort& each : ports_of({&host})) {
    links.insert(link_text(whole_link(*each.adapter->node, *each.port)));
  }
  return {active_adapters_of(host),
          links.size() == 1 && parse_link_mode(*links.begin()) ? *links.begin() : ""};
}

class Drafter {
 public:
  Drafter(const Inventory& fabric, const NameMap& node_names, const PartitionNames& names)
      : inquiry_(intent_, fabric, node_names, names), names_(inquiry_.index) {
    for (const RecordedHost& host : inquiry_.index.all()) builds_[build_of(host)].push_back(&host);
  }

  std::string text() && {
    text_ = comment(fmt::format("Drafted from {}. This is what the fabric is, with its mistakes: "
                                "change it to what it should be.",
                                inquiry_.fabric.origin)) +
            "version = 1\n\n[groups]\n";
    write_groups();
    for (const auto& [build, hosts] : builds_) write_hosts(build, hosts);
    if (inquiry_.blind.keys.empty()) {
      write_reach();
      write_apart();
    } else {
      text_ += '\n' + comment("No [[reach]] or [[apart]]: " + inquiry_.blind.keys);
    }
    if (inquiry_.fabric.master()) write_sm();
    if (inquiry_.fabric.routing) write_routing();
    return std::move(text_);
  }

 private:
  template <class Rule>
  std::string objection_to(const Rule& rule) {
    Outcome outcome;
    judge(inquiry_, rule, outcome);
    return objection_in(outcome);
  }

  void write(const std::string& heading, const std::string& rule, const std::string& objection) {
    text_ += '\n' + (heading.empty() ? "" : comment(heading));
    text_ += objection.empty() ? rule : comment("Left out: " + objection) + with_prefix("# ", rule);
  }

  void write_group(const HostSet& hosts, const std::string& wish, const std::string& remark) {
    // A few hosts of unlike names are plainest as they are.
    const bool are_unlike = hosts.front()->name.substr(0, 1) != hosts.back()->name.substr(0, 1);
    if (hosts.size() < (wish.empty() && are_unlike ? 5U : 2U)) return;
    Terms terms = names_.terms_for(hosts);
    const std::string name = names_.add_group(hosts, wish);
    text_ += comment(count_of(hosts.size(), "host") + remark) + toml_line(name, terms);
    intent_.groups[name] = std::move(terms);
  }

  // That of the smallest named partition in which it is a full member.
  std::string wish_for(const HostClass& hosts) {
    std::pair<size_t, std::string> best{SIZE_MAX, ""};
    for (const PKey key : hosts.keys) {
      const auto name = inquiry_.names.find(partition_of(key));
      if (name == inquiry_.names.end() || !is_full_member(key) || key == default_pkey) continue;
      best =
          std::min(best, {inquiry_.reach().partitions.at(name->first).full.size(), name->second});
    }
    return best.second;
  }

  void write_groups() {
    const std::vector<HostClass>& classes = inquiry_.reach().classes;
    if (!inquiry_.blind.keys.empty() || classes.size() < 2) {
      for (const auto& [build, hosts] : builds_) write_group(hosts, "", "");
      return;
    }
    for (const HostClass& each : classes)
      write_group(each.hosts, wish_for(each), ": " + memberships_text(each.keys, inquiry_.names));
  }

  void write_hosts(const Build& build, const HostSet& hosts) {
    HostsRule rule{.of = names_.terms_for(hosts),
                   .adapters = build.first,
                   .link = parse_link_mode(build.second)};
    if (rule.link && !objection_to(rule).empty()) rule.link.reset();
    std::string text =
        fmt::format("[[hosts]]\n{}adapters = {}\n", toml_line("of", rule.of), build.first);
    if (rule.link) text += fmt::format("link = \"{}\"\n", build.second);
    write("", text, objection_to(rule));
  }

  // With all that holds of it.
  void write_reach(ReachRule rule, const std::string& heading, std::string objection) {
    if (objection.empty()) objection = objection_to(rule);
    std::string text = "[[reach]]\n" + toml_line("from", rule.from);
    if (!rule.to.empty()) text += toml_line("to", rule.to);
    if (objection.empty()) {
      rule.ipoib = true;
      rule.ipoib = objection_to(rule).empty();
      if (rule.ipoib) text += "ipoib = true\n";
      rule.pkey_index = 0;
      if (objection_to(rule).empty()) text += "pkey_index = 0\n";
    }
    write(heading, text, objection);
  }

  void write_reach() {
    const Reach& reach = inquiry_.reach();
    std::vector<ReachRule> rules;
    std::vector<std::string> headings;
    std::set<std::pair<HostSet, HostSet>> written;
    const auto add = [&](const HostSet& from, const HostSet& to, const std::string& heading) {
      if (!written.emplace(from, to).second) return;
      rules.push_back({.from = names_.terms_for(from), .to = names_.terms_for(to)});
      headings.push_back(heading);
    };
    for (const auto& [partition, members] : reach.partitions) {
      const HostSet full = reach.hosts_of(members.full);
      if (full.size() > 1) add(full, {}, "The full members of " + inquiry_.label(partition));
      if (!full.empty() && !members.limited.empty()) {
        add(reach.hosts_of(members.limited), full,
            "The limited members of " + inquiry_.label(partition) + " to its full ones");
      }
    }
    Outcome routes;
    judge_routes(inquiry_, rules, routes);
    for (size_t at = 0; at < rules.size(); ++at)
      write_reach(rules[at], headings[at], objection_in(routes));
  }

  // As many classes as can be apart, the largest first.
  void write_apart() {
    std::vector<const HostClass*> classes;
    for (const HostClass& each : inquiry_.reach().classes) classes.push_back(&each);
    std::ranges::stable_sort(classes, std::greater(),
                             [](const HostClass* each) { return each->hosts.size(); });
    std::set<PKey> heard;  // The keys with which a host would reach one that has been taken.
    ApartRule rule;
    std::vector<std::string> values;
    for (const HostClass* each : classes) {
      if (std::ranges::any_of(each->keys, [&](PKey key) { return heard.contains(key); })) continue;
      for (const PKey key : each->keys) {
        heard.insert(as_full_member(key));
        if (is_full_member(key)) heard.insert(PKey{partition_of(key)});
      }
      values.push_back(toml_of(rule.groups.emplace_back(names_.terms_for(each->hosts))));
    }
    if (values.size() > 1)
      write("", "[[apart]]\n" + toml_list("groups", values), objection_to(rule));
  }

  void write_sm() {
    SmRule rule{.standbys = Terms()};
    for (const RecordedSm& sm : *inquiry_.fabric.sms) {
      const RecordedHost* host = inquiry_.index.with_guid(sm.port_guid);
      const auto at = inquiry_.fabric.address_of(sm.port_guid);
      Terms& terms = sm.state == SmState::master ? rule.master : *rule.standbys;
      terms.push_back(host ? names_.terms_for({host}).front()
                           : Term{to_text(at ? at->node : sm.port_guid)});
    }
    write("",
          "[sm]\n" + toml_line("master", rule.master) +
              toml_list("standbys", each_in_quotes(*rule.standbys)),
          objection_to(rule));
  }

  // A step lower, since routes that are dealt out anew may be a little worse.
  void write_routing() {
    const unsigned percent = std::min(inquiry_.fabric.routing->bandwidth_percent, 100U);
    if (percent <= 10) return;
    const RoutingRule rule{.min_bandwidth = (percent - 10) / 100.0};
    write(fmt::format("Under random pairings, hosts get about {}% of their line rate", percent),
          fmt::format("[routing]\nmin_bandwidth = {}\n", rule.min_bandwidth), objection_to(rule));
  }

  Intent intent_;
  Inquiry inquiry_;
  DraftNames names_;
  std::map<Build, HostSet, std::greater<>> builds_;
  std::string text_;
};

}  // namespace

std::string draft_of(const Inventory& fabric, const NameMap& node_names,
                     const PartitionNames& partition_names) {
  const std::string text = Drafter(fabric, node_names, partition_names).text();
  return text + seal_of(text);
}

bool is_untouched_draft(std::string_view text) {
  const size_t end = text.size() - std::min(text.size(), seal_of("").size());
  return text.substr(end) == seal_of(text.substr(0, end));
}

}  // namespace ibconform::intent
