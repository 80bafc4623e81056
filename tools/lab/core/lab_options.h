// How a lab is run, whatever its fabric.
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace ibconform::lab {

struct LabOptions {
  std::string opensm;
  std::string keep;
  std::vector<std::string> faults;
  std::chrono::seconds patience = std::chrono::minutes(30);  // For a sweep of an SM.
  bool log_requests = false;
  bool split_adapter = false;  // The command sees separate SMI and GSI devices.
  bool flow_control = false;   // The MAD layer holds back SA requests, as a recent kernel does.
  bool idle_hosts = false;     // Hosts register nothing by themselves.
  bool stock = false;  // ibsim's own preload library, with all its limits, in place of ours.
};

}  // namespace ibconform::lab
