// How a lab is run, whatever its fabric.
#pragma once

#include <string>
#include <vector>

namespace ibconform::lab {

struct LabOptions {
  std::string opensm;
  std::string keep;
  std::vector<std::string> faults;
  bool log_requests = false;
  bool stock = false;  // ibsim's own preload library, with all its limits, in place of ours.
};

}  // namespace ibconform::lab
