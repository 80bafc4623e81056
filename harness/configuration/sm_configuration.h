// What a running OpenSM was given: its options, and the files that they name.
#pragma once

#include <filesystem>

#include "harness/configuration/sm_options.h"

namespace ibconform {

struct SmConfiguration : SmOptions {
  std::filesystem::path folder;  // Where it runs, and so where a relative path starts.

  // Each is nothing if there is no such file.
  std::optional<TextFile> file_named_by(const std::string& option) const;
  std::optional<TextFile> file_written(const std::string& name) const;  // A cache or a dump.
};

// The numbers on each line that begins with one, as in a list of GUIDs or a cache of LIDs.
std::vector<std::vector<uint64_t>> rows_of_numbers(const std::optional<TextFile>& file);

}  // namespace ibconform
