// The files that a user gives to a lab's SM, byte for byte.
#pragma once

#include "tools/lab/model/sm_config.h"

namespace ibconform::lab {

constexpr const char* options_role = "options";
constexpr const char* partitions_role = "partitions";

struct SiteFile : TextFile {
  std::string role;        // One of the two above, or the option that names the file.
  std::string unreadable;  // Why, if it is.
};

struct Site {
  SiteConfig config;
  // The options, the partitions, and the files that the options name. One that `opensm -c` names
  // by default is here only if it exists.
  std::vector<SiteFile> files;

  const SiteFile* file(std::string_view role) const;  // Null if there is none.
};

// Either path may be empty. Throws UsageError if one of the two cannot be read.
Site read_site(const std::string& options, const std::string& partitions);

// Whether it is where an installed OpenSM looks when it is not told.
bool is_default_path(const std::filesystem::path& path);

}  // namespace ibconform::lab
