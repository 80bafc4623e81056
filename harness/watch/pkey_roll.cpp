#include "harness/watch/pkey_roll.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "harness/base/text.h"
#include "harness/results/report.h"

namespace ibconform::watching {
namespace {

// An entry of 0x8000 is as empty as one of 0.
PKeyTable valid_keys(PKeyTable table) {
  std::ranges::replace_if(
      table, [](PKey key) { return !is_valid(key); }, PKey{});
  while (!table.empty() && table.back() == PKey{}) table.pop_back();
  return table;
}

}  // namespace

std::vector<TimelineEvent> PKeyRoll::take(std::span<const PKeyTableRecord> blocks, double now) {
  const std::vector<Roster::Addressed> ports = roster_.addressed_ports();
  std::set<Lid> switches;
  for (const Roster::Addressed& port : ports) {
    if (port.is_switch) switches.insert(port.lid);
  }
  std::map<Lid, PKeyTable> by_lid;
  for (const PKeyTableRecord& block : blocks) {
    const Lid lid = block[PKeyTableRecord::lid];
    if (block[PKeyTableRecord::port_num] != 0 && switches.contains(lid)) continue;
    add_pkey_block(by_lid[lid], block);
  }
  std::map<Guid, PKeyTable> tables;
  std::set<uint16_t> partitions;
  for (const Roster::Addressed& port : ports) {
    // The SM has not yet read the table of a port that it has only just found.
    PKeyTable table = valid_keys(by_lid[port.lid]);
    for (const PKey key : table) partitions.insert(partition_of(key));
    if (!table.empty()) tables[port.guid] = std::move(table);
  }
  roster_.know_partitions(std::move(partitions));
  return take(tables, now);
}

std::vector<TimelineEvent> PKeyRoll::take_own(Guid port, PKeyTable table, double now) {
  return take({{port, valid_keys(std::move(table))}}, now);
}

std::vector<TimelineEvent> PKeyRoll::take(const std::map<Guid, PKeyTable>& tables, double now) {
  const bool is_first_reading = ports_.empty();
  std::vector<std::string> changed;
  std::vector<std::string> restored;
  for (auto& [guid, held] : ports_) held.present = false;
  for (const auto& [guid, table] : tables) {
    Held& held = ports_[guid];
    held.present = true;
    const double last_seen = std::exchange(held.last_seen, now);
    // A newcomer may still have the keys that it was powered up with.
    if (!held.first && (is_first_reading || table == held.latest)) held.first = held.latest = table;
    if (table == held.latest) continue;
    held.latest = table;
    held.change = {last_seen, now};
    if (held.first) (table == held.first ? restored : changed).push_back(roster_.port(guid).text());
  }
  present_ = tables.size();

  std::vector<TimelineEvent> news;
  const auto tell = [&](const std::vector<std::string>& names, const char* kind, const char* what,
                        Verdict tone) {
    if (names.empty()) return;
    news.push_back({now, kind,
                    fmt::format("The P_Keys of {} {}: {}", count_of(names.size(), "port"), what,
                                list_of(names, 3)),
                    tone});
  };
  tell(changed, "pkeys_changed", "changed", Verdict::warning);
  tell(restored, "pkeys_returned", "are as at first", Verdict::pass);
  return news;
}

std::set<uint16_t> PKeyRoll::partitions_without(const PKeyTable& own) const {
  std::map<uint16_t, Guid> first_members;
  std::set<uint16_t> partitions;
  for (const auto& [guid, held] : ports_) {
    for (const PKey key : held.latest) {
      if (!held.present || !is_valid(key)) continue;
      if (first_members.try_emplace(partition_of(key), guid).first->second != guid)
        partitions.insert(partition_of(key));
    }
  }
  for (const PKey key : own) partitions.erase(partition_of(key));
  return partitions;
}

SmPortKeys PKeyRoll::sm_keys(Guid port) const {
  const auto found = ports_.find(port);
  if (found == ports_.end() || !found->second.first) return {};
  const Held& held = found->second;
  return port == succession_.first_master() ? SmPortKeys{*held.first, held.latest}
                                            : SmPortKeys{held.latest, *held.first};
}

bool PKeyRoll::moved_with_the_master(Guid port) const {
  const Guid first = succession_.first_master();
  const Guid last = succession_.master();
  return first != last && (port == first || port == last) &&
         self_explains(sm_keys(port), sm_keys(port == first ? last : first));
}

std::vector<Absence> PKeyRoll::absences() const {
  std::vector<Absence> all;
  for (const auto& [guid, held] : ports_) {
    if (!held.present || !held.first || held.first == held.latest || moved_with_the_master(guid))
      continue;
    all.push_back({.kind = Watched::pkeys,
                   .fate = Absence::Fate::lost,
                   .what = roster_.port(guid),
                   .since = roster_.troubles().likely_moment_in(held.change),
                   .noticed = held.change.to,
                   .pkeys_before = *held.first,
                   .pkeys_after = held.latest});
  }
  std::stable_partition(all.begin(), all.end(), [](const Absence& each) {
    return has_left_a_partition(each.pkeys_before, each.pkeys_after);
  });
  return all;
}

}  // namespace ibconform::watching
