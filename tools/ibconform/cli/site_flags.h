// What `run` and `audit` share: the files that the SM should have, and leave to ask the hardware.
#pragma once

#include "harness/runner/run.h"
#include "tools/ibconform/cli/connection.h"

namespace ibconform {

struct SiteFlags {
  std::string opensm_config;
  std::string partitions;
  std::string m_key;
  std::string m_key_file;

  void declare(Flags& flags, RunOptions& options, const std::string& hardware_help);
  void declare_hardware(Flags& flags, RunOptions& options, const std::string& help);
  bool has_files() const { return !opensm_config.empty() || !partitions.empty(); }
  // Call it once the checks are selected. Throws UsageError.
  void read_inputs(const ConnectionFlags& connection, RunOptions& options) const;
};

}  // namespace ibconform
