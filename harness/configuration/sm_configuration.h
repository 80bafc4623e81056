// What an OpenSM was given: its options, and the files that they name.
#pragma once

#include <filesystem>
#include <set>

#include "harness/configuration/sm_options.h"

namespace ibconform {

// A site's word for what its SM was given. Either of the two files may be unknown.
struct SiteFiles {
  std::string options_path;
  std::set<size_t> misread_lines;  // Those of the options that OpenSM does not take as meant.
  std::optional<TextFile> partitions;
};

struct SmConfiguration : SmOptions {
  std::filesystem::path folder;   // Where it runs, and so where a relative path starts.
  std::optional<SiteFiles> site;  // Nothing for the SM of a lab, whose files are all at hand.

  // Each is nothing if there is no such file. One that a site's options name is on the SM's host,
  // so a copy beside them will do.
  std::optional<TextFile> file_named_by(const std::string& option) const;
  std::optional<TextFile> file_written(const std::string& name) const;  // A cache or a dump.
};

// The numbers on each line that begins with one, as in a list of GUIDs or a cache of LIDs.
std::vector<std::vector<uint64_t>> rows_of_numbers(const std::optional<TextFile>& file);

}  // namespace ibconform
