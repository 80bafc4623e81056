// [[apart]]: no port of one group may talk to a port of another. Groups can meet only in a
// partition, so each partition is looked at once, and no pair is.
#include <fmt/format.h>

#include "harness/base/text.h"
#include "harness/intent/grants.h"
#include "harness/intent/judge.h"
#include "harness/results/report.h"

namespace ibconform::intent {
namespace {

// The ports of one group in one partition.
struct Presence {
  size_t group;
  std::vector<HostPort> full;
  std::vector<HostPort> limited;

  std::vector<HostPort> all() const {
    std::vector<HostPort> ports = full;
    ports.insert(ports.end(), limited.begin(), limited.end());
    return ports;
  }
};

bool is_enforced(const RecordedPort& switch_port) {
  return switch_port.settings.get(PortInfoRecord::partition_enforcement_inbound).value_or(false);
}

class Separation {
 public:
  Separation(Inquiry& inquiry, const ApartRule& rule, Outcome& outcome)
      : inquiry_(inquiry), rule_(rule), outcome_(outcome) {
    for (const Terms& terms : rule.groups)
      groups_.push_back(inquiry.select(terms, Absence::doubt, outcome));
  }

  void judge() && {
    leave_out_shared_hosts();
    if (!inquiry_.blind.keys.empty()) return doubt(inquiry_.blind.keys);
    if (!inquiry_.blind.hosts.empty()) doubt(inquiry_.blind.hosts);
    for (const auto& [partition, present] : presences()) {
      const auto has_full = [](const Presence& each) { return !each.full.empty(); };
      if (present.size() > 1 && std::ranges::any_of(present, has_full)) report(partition, present);
    }
    if (inquiry_.blind.hosts.empty()) judge_enforcement();
  }

 private:
  void doubt(const std::string& reason) { outcome_.doubts[reason].insert(rule_.line); }
  std::string name(size_t group) const { return to_text(rule_.groups[group]); }

  void leave_out_shared_hosts() {
    std::unordered_map<const RecordedHost*, size_t> first_groups;
    std::map<std::pair<size_t, size_t>, HostSet> shared;
    for (size_t group = 0; group < groups_.size(); ++group) {
      std::erase_if(groups_[group], [&](const RecordedHost* host) {
        const auto [first, is_new] = first_groups.emplace(host, group);
        if (!is_new) shared[{first->second, group}].push_back(host);
        return !is_new;
      });
    }
    for (const auto& [pair, hosts] : shared) {
      outcome_.findings.push_back({.symptom = "host in two groups",
                                   .request = inquiry_.intent.place(rule_.line),
                                   .object = fmt::format("Groups {} and {} cannot be apart",
                                                         name(pair.first), name(pair.second)),
                                   .expected = "no host in both",
                                   .actual = "both name " + inquiry_.brief(hosts)});
    }
  }

  std::map<uint16_t, std::vector<Presence>> presences() {
    std::map<uint16_t, std::vector<Presence>> all;
    for (size_t group = 0; group < groups_.size(); ++group) {
      for (const HostPort& each : ports_of(groups_[group])) {
        if (!each.port->pkeys) {
          doubt(printable(inquiry_.fabric.origin) + " lacks the P_Key tables of some ports");
          continue;
        }
        if (!each.is_active()) doubt("a port that is not Active may not have its keys yet");
        for (const PKey key : memberships_in(*each.port->pkeys)) {
          std::vector<Presence>& present = all[partition_of(key)];
          if (present.empty() || present.back().group != group) present.push_back({group});
          (is_full_member(key) ? present.back().full : present.back().limited).push_back(each);
        }
      }
    }
    return all;
  }

  // Whether it is there to reach hosts outside the groups, such as servers.
  bool is_for_a_service(uint16_t partition, const std::vector<Presence>& present) {
    if (partition == partition_of(default_pkey)) return true;
    const Reach& reach = inquiry_.reach();
    const auto members = reach.partitions.find(partition);
    size_t outsiders =
        members == reach.partitions.end() ? 0 : reach.hosts_of(members->second.full).size();
    bool has_clients = false;
    bool all_are_whole = true;
    for (const Presence& each : present) {
      outsiders -= std::min(outsiders, hosts_with(each.full).size());
      const bool is_whole = hosts_with(each.all()).size() == groups_[each.group].size();
      has_clients |= is_whole && each.full.empty();
      all_are_whole &= is_whole;
    }
    return outsiders > 0 && (has_clients || all_are_whole);
  }

  void advise_limiting(uint16_t partition, const std::vector<Presence>& present, Finding& finding) {
    std::vector<HostPort> full;
    for (const Presence& each : present)
      full.insert(full.end(), each.full.begin(), each.full.end());
    finding.affected = labels_of(full);
    const RecordedSm* master = inquiry_.fabric.master();
    const auto is_the_sms = [&](const HostPort& each) {
      return master && each.port->guid == master->port_guid;
    };
    if (partition == partition_of(default_pkey) && std::ranges::any_of(full, is_the_sms)) {
      finding.remedy =
          "The SM's host must reach every port, so it cannot be apart from any: leave it out of "
          "these groups.";
      return;
    }
    finding.remedy = how_to_grant(inquiry_, full, PKey{partition}) + then_reload +
                     " They then cannot reach each other in it either, so each group needs a "
                     "partition of its own first, with `indx0` if its jobs use index 0.";
  }

  // It belongs to the group that is most fully in it.
  void advise_leaving(uint16_t partition, const std::vector<Presence>& present, Finding& finding) {
    const Presence& owner = *std::ranges::max_element(present, {}, [&](const Presence& each) {
      const size_t hosts = hosts_with(each.all()).size();
      return std::tuple(hosts * 100 / groups_[each.group].size(), !each.full.empty(), hosts);
    });
    std::vector<HostPort> strangers;
    for (const Presence& each : present) {
      if (&each != &owner) std::ranges::copy(each.all(), std::back_inserter(strangers));
    }
    finding.affected = labels_of(strangers);
    finding.remedy = how_to_revoke(inquiry_, strangers, partition) + then_reload +
                     " If they are listed under another name with the same P_Key, that entry "
                     "needs a P_Key of its own instead.";
  }

  void report(uint16_t partition, const std::vector<Presence>& present) {
    constexpr size_t most_named = 4;
    std::vector<std::string> names;
    std::vector<std::string> full;
    std::vector<std::string> limited;
    for (const Presence& each : present) {
      names.push_back(name(each.group));
      if (!each.full.empty()) full.push_back(inquiry_.brief(each.full) + " of " + names.back());
      if (!each.limited.empty())
        limited.push_back(inquiry_.brief(each.limited) + " of " + names.back());
    }
    Finding finding{.symptom = "groups can talk",
                    .request = inquiry_.intent.place(rule_.line),
                    .object = fmt::format("Groups {} can talk through {}",
                                          names.size() == 2 ? names[0] + " and " + names[1]
                                                            : list_of(names, most_named),
                                          inquiry_.label(partition)),
                    .expected = "no partition in which one is a full member and another a member",
                    .actual = "its full members include " + list_of(full, most_named),
                    .partition = PKey{partition}};
    if (!limited.empty())
      finding.actual += ", and its limited ones " + list_of(limited, most_named);
    if (is_for_a_service(partition, present)) {
      advise_limiting(partition, present, finding);
    } else {
      advise_leaving(partition, present, finding);
    }
    outcome_.findings.push_back(std::move(finding));
  }

  // A warning: the adapters still keep to their keys, and a site may trust its hosts.
  void judge_enforcement() {
    std::vector<HostPort> open;
    std::set<Guid> switches;
    for (const HostSet& group : groups_) {
      for (const HostPort& each : ports_of(group)) {
        const std::optional<PortAddress>& peer = each.port->peer;
        if (peer && inquiry_.fabric.owner(*peer).is_switch() &&
            is_enforced(inquiry_.fabric.at(*peer)))
          continue;
        open.push_back(each);
        if (peer) switches.insert(peer->node);
      }
    }
    if (open.empty()) return;
    std::vector<std::string> names;
    for (const Guid guid : switches) {
      const std::string name = printable(inquiry_.fabric.node(guid)->description.value_or(""));
      names.push_back(name.empty() ? to_text(guid) : name);
    }
    outcome_.findings.push_back(
        {.symptom = "not enforced",
         .request = inquiry_.intent.place(rule_.line),
         .object = "No switch holds " + inquiry_.brief(open) + " to their partitions",
         .expected = "enforcement of what comes in at each host's switch port",
         .actual = names.empty() ? "their cables are not in view"
                                 : "it is off at their ports of " + list_of(names, 4),
         .advisory = true,
         .affected = labels_of(open)});
  }

  Inquiry& inquiry_;
  const ApartRule& rule_;
  Outcome& outcome_;
  std::vector<HostSet> groups_;
};

}  // namespace

void judge(Inquiry& inquiry, const ApartRule& rule, Outcome& outcome) {
  Separation(inquiry, rule, outcome).judge();
}

}  // namespace ibconform::intent
