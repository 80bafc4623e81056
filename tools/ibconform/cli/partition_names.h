// The names of partitions, which only the SM's partition file has.
#pragma once

#include "harness/base/files.h"
#include "harness/inventory/reach/reach.h"
#include "tools/ibconform/cli/command.h"

namespace ibconform {

struct SmConfiguration;

// --partitions, for a command that takes nothing else from the file.
void declare_partition_names(Flags& flags, std::string& path);

PartitionNames partition_names_in(const TextFile& file);
// Without a path, they are those of the lab around a live fabric, if there is one.
PartitionNames read_partition_names(const std::string& path, bool is_live);
// The same from the files that have been read, or null. A pipe cannot be read twice.
PartitionNames partition_names_of(const SmConfiguration* files, bool is_live);

}  // namespace ibconform
