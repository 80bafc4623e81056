// Which hosts of a merge have which verdict.
#pragma once

#include "harness/results/results.h"

namespace ibconform {

// The hosts that have one finding, or could not tell for one reason.
struct HostGroup {
  std::string case_name;
  Verdict verdict;
  std::string symptom;
  std::vector<std::string> hosts;
};

// What a host said of the port that it ran on. What it did not say is empty.
struct ReportingPort {
  std::string host;
  std::string port;  // Device, number and GUID.
  std::string link;
  std::string partitions;
};

struct Fleet {
  std::vector<ReportingPort> ports;
  std::vector<std::string> reported;
  std::vector<std::string> missing;
  std::vector<HostGroup> groups;  // Worst first.
};

// Groups with exactly the same hosts, which most likely have one cause. It points into the Fleet.
struct HostsAlike {
  const std::vector<std::string>* hosts;
  std::vector<const HostGroup*> groups;
};

std::vector<HostsAlike> hosts_alike(const Fleet& fleet);

}  // namespace ibconform
