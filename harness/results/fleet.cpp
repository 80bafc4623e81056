#include "harness/results/fleet.h"

#include <map>

namespace ibconform {

std::vector<HostsAlike> hosts_alike(const Fleet& fleet) {
  const auto by_content = [](const auto* a, const auto* b) { return *a < *b; };
  std::map<const std::vector<std::string>*, size_t, decltype(by_content)> places;
  std::vector<HostsAlike> all;
  for (const HostGroup& group : fleet.groups) {
    const auto [place, is_new] = places.emplace(&group.hosts, all.size());
    if (is_new) all.push_back({&group.hosts, {}});
    all[place->second].groups.push_back(&group);
  }
  return all;
}

}  // namespace ibconform
