#include "harness/inventory/reach/reach_change.h"

#include <fmt/format.h>

#include "harness/inventory/reach/audience.h"

namespace ibconform {
namespace {

// Hosts that were alike and still are. A loss is a gain with the two times exchanged, so `without`
// is the time at which a pair cannot talk, and `with` the time at which it can.
struct Cohort {
  Memberships without;
  Memberships with;
  HostSet hosts;
};

// The cohorts that are members of one partition at the time `with`.
struct Roles {
  std::vector<size_t> newly_full;
  std::vector<size_t> always_full;
  std::vector<size_t> newly_limited;
  std::vector<size_t> limited;
};

std::vector<Cohort> cohorts_of(std::span<const HostKeys> hosts, bool gains) {
  std::map<std::pair<Memberships, Memberships>, HostSet> alike;
  for (const auto& [host, before, after] : hosts) {
    alike[gains ? std::pair(before, after) : std::pair(after, before)].push_back(host);
  }
  std::vector<Cohort> cohorts;
  for (auto& [keys, members] : alike) cohorts.push_back({keys.first, keys.second, members});
  return cohorts;
}

class ReachComparer {
 public:
  ReachComparer(const HostIndex& index, std::span<const HostKeys> hosts,
                const PartitionNames& names, bool gains)
      : index_(index), names_(names), gains_(gains), cohorts_(cohorts_of(hosts, gains)) {
    for (size_t at = 0; at < cohorts_.size(); ++at) anyway_.add(at, cohorts_[at].without);
  }

  std::vector<ReachChange> changes() && {
    for (const auto& [partition, roles] : roles_by_partition()) {
      const PKey limited{partition};
      compare(as_full_member(limited), roles.newly_full, roles.limited);
      compare(as_full_member(limited), roles.newly_full, roles.always_full);
      compare(as_full_member(limited), roles.newly_full, roles.newly_full);
      compare(limited, roles.newly_limited, roles.always_full);
    }
    std::ranges::stable_sort(changes_, std::greater(), [](const ReachChange& change) {
      return std::pair(!change.to.empty(), change.from.size() + change.to.size());
    });
    return std::move(changes_);
  }

 private:
  std::map<uint16_t, Roles> roles_by_partition() const {
    std::map<uint16_t, Roles> all;
    for (size_t at = 0; at < cohorts_.size(); ++at) {
      for (const PKey key : cohorts_[at].with) {
        Roles& roles = all[partition_of(key)];
        const PKey other = key_for(cohorts_[at].without, partition_of(key));
        if (is_full_member(key)) {
          (other == key ? roles.always_full : roles.newly_full).push_back(at);
          continue;
        }
        roles.limited.push_back(at);
        if (other == PKey{}) roles.newly_limited.push_back(at);
      }
    }
    return all;
  }

  void compare(PKey key, const std::vector<size_t>& movers, const std::vector<size_t>& partners) {
    if (movers.empty() || partners.empty()) return;
    MemberBits candidates(cohorts_.size());
    for (const size_t partner : partners) candidates.add(partner);
    MemberBits met(cohorts_.size());
    std::vector<size_t> meeting;
    std::set<size_t> counts;
    for (const size_t mover : movers) {
      MemberBits fresh = candidates;
      fresh.remove(anyway_.reached_by(cohorts_[mover].without));
      // A host's reach to itself does not count, and spoils no pattern.
      const bool is_alone = candidates.has(mover) && cohorts_[mover].hosts.size() == 1;
      if (is_alone) fresh.add(mover);
      const size_t count = fresh.count();
      if (count == (is_alone ? 1U : 0U)) continue;
      meeting.push_back(mover);
      counts.insert(count);
      met.add(fresh);
    }
    if (meeting.empty()) return;
    add(key, hosts_of(meeting), &movers == &partners ? HostSet() : hosts_of(met.list()),
        *counts.begin() == met.count());
  }

  HostSet hosts_of(const std::vector<size_t>& cohorts) const {
    HostSet hosts;
    for (const size_t at : cohorts) {
      hosts.insert(hosts.end(), cohorts_[at].hosts.begin(), cohorts_[at].hosts.end());
    }
    std::ranges::sort(hosts);
    return hosts;
  }

  void add(PKey key, const HostSet& from, const HostSet& to, bool is_every_pair) {
    ReachChange change{.is_gain = gains_, .key = key, .is_every_pair = is_every_pair};
    for (const RecordedHost* host : from) change.from.push_back(host->label());
    for (const RecordedHost* host : to) change.to.push_back(host->label());
    const std::string how = fmt::format(
        fmt::runtime(from.size() == 1 ? "a {} member" : "{} members"), membership_word(key));
    change.sentence = fmt::format(
        "{} can {} reach {}{}, {} {}, as {}", hosts_in_brief(index_, from),
        gains_ ? "now" : "no longer", is_every_pair ? "" : "some of ",
        to.empty() ? "each other" : hosts_in_brief(index_, to),
        gains_ ? "through" : (from.size() == 1 ? "as it did through" : "as they did through"),
        partition_label(partition_of(key), names_), how);
    changes_.push_back(std::move(change));
  }

  const HostIndex& index_;
  const PartitionNames& names_;
  bool gains_;
  std::vector<Cohort> cohorts_;
  Audience anyway_{cohorts_.size()};  // At the time `without`.
  std::vector<ReachChange> changes_;
};

}  // namespace

std::vector<ReachChange> reach_changes(const HostIndex& index, std::span<const HostKeys> hosts,
                                       const PartitionNames& names) {
  std::vector<ReachChange> all = ReachComparer(index, hosts, names, true).changes();
  std::ranges::move(ReachComparer(index, hosts, names, false).changes(), std::back_inserter(all));
  return all;
}

}  // namespace ibconform
