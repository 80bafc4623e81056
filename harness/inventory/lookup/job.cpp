#include "harness/inventory/lookup/job.h"

#include <fmt/core.h>

#include "harness/base/hostlist.h"
#include "harness/inventory/lookup/journey.h"

namespace ibconform {
namespace {

struct KeyClass {
  const RecordedPort* port;
  HostSet hosts;
};

std::vector<KeyClass> key_classes_of(const Inventory& fabric, const JobRail& rail) {
  std::map<std::vector<PKey>, size_t> places;
  std::vector<KeyClass> classes;
  for (const JobPort& each : rail) {
    const RecordedPort& port = fabric.at(each.rail.port);
    if (!port.pkeys) continue;
    const auto [place, is_new] = places.emplace(*port.pkeys, classes.size());
    if (is_new) classes.push_back({&port, {}});
    classes[place->second].hosts.push_back(each.host);
  }
  return classes;
}

std::optional<KeptApart> obstacle_between(const KeyClass& one, const KeyClass& other) {
  if (&one == &other && one.hosts.size() == 1) return std::nullopt;
  if (std::string why = why_kept_apart(*one.port, *other.port); !why.empty())
    return KeptApart{one.hosts, other.hosts, std::move(why)};
  if (std::string why = why_not_at_index_0(*one.port, *other.port); !why.empty())
    return KeptApart{one.hosts, other.hosts, std::move(why), true};
  return std::nullopt;
}

}  // namespace

std::vector<JobRail> rails_of_job(const Inventory& fabric, HostSet hosts) {
  std::ranges::stable_sort(hosts, in_natural_order, &RecordedHost::name);
  std::map<std::pair<std::string, size_t>, JobRail> by_device;
  std::vector<JobRail> by_order;
  for (const RecordedHost* host : hosts) {
    const std::vector<Rail> rails = rails_of(fabric, *host);
    by_order.resize(std::max(by_order.size(), rails.size()));
    std::map<std::string, size_t> seen;
    for (size_t index = 0; index < rails.size(); ++index) {
      by_device[{rails[index].key, seen[rails[index].key]++}].push_back({host, rails[index]});
      by_order[index].push_back({host, rails[index]});
    }
  }
  if (std::ranges::none_of(by_device,
                           [&](const auto& rail) { return rail.second.size() == hosts.size(); }))
    return by_order;
  std::vector<JobRail> rails;
  for (auto& [device, rail] : by_device) rails.push_back(std::move(rail));
  return rails;
}

std::vector<KeptApart> hosts_kept_apart(const Inventory& fabric,
                                        const std::vector<JobRail>& rails) {
  // Past this many, the job is in pieces whatever the rest are.
  constexpr size_t most_of_a_kind = 100;
  std::map<std::tuple<bool, std::string, HostSet, HostSet>, size_t> counts;
  std::array<size_t, 2> kept{};
  for (const JobRail& rail : rails) {
    const std::vector<KeyClass> classes = key_classes_of(fabric, rail);
    for (auto one = classes.begin(); one != classes.end() && kept[0] < most_of_a_kind; ++one) {
      for (auto other = one; other != classes.end(); ++other) {
        const auto apart = obstacle_between(*one, *other);
        if (apart && kept.at(apart->only_at_index_0)++ < most_of_a_kind)
          ++counts[{apart->only_at_index_0, apart->why, apart->one, apart->other}];
      }
    }
  }
  std::vector<KeptApart> all;
  for (const auto& [key, count] : counts) {
    const auto& [only_at_index_0, why, one, other] = key;
    all.push_back({one, other, why, only_at_index_0, count});
  }
  return all;
}

}  // namespace ibconform
