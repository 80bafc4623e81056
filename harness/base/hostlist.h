// Host names in the range notation of Slurm and ClusterShell: node[01-08,12],login1.
#pragma once

#include <string>
#include <vector>

namespace ibconform {

inline constexpr size_t most_hosts = 1'000'000;

// In lower case and without the domain, about which launchers and hosts disagree.
std::string short_host_name(const std::string& host);
// "node9" comes before "node10".
bool in_natural_order(const std::string& a, const std::string& b);

// Commas or spaces separate names. Throws UsageError for bad notation or too many hosts.
std::vector<std::string> expand_hostlist(std::string_view list);

// Folds the last number in each name.
std::string fold_hostlist(std::vector<std::string> hosts);

// Likewise, but a long list is cut short.
std::string short_hostlist(const std::vector<std::string>& hosts);

// "node3", or "12 hosts: node[1-12]".
std::string describe_hosts(const std::vector<std::string>& hosts);

}  // namespace ibconform
