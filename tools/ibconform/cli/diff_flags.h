// The flags that say which changes matter, shared by the commands that compare inventories.
#pragma once

#include "harness/inventory/diff/diff.h"
#include "tools/ibconform/cli/command.h"

namespace ibconform {

struct DiffFlags {
  std::vector<std::string> only;
  std::vector<std::string> ignore;
  std::vector<std::string> accept_files;
  bool allow_hosts_off = false;
  bool allow_improvements = false;
  bool allow_failover = false;

  void declare(Flags& flags);
  bool any_given() const;
  // Throws UsageError for an unknown class or a bad file.
  DiffOptions options(NameMap names, PartitionNames partition_names = {}) const;
};

}  // namespace ibconform
