// OpenSM's options file, made safe to use in a lab.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/base/files.h"

namespace ibconform::lab {

using SmSettings = std::map<std::string, std::string>;

struct SiteConfig {
  SmSettings settings;
  // Options that name a real port, a place to write or code to load, and are left out.
  std::vector<std::string> ignored;
};

// Files that the options name for reading are found from the working directory.
SiteConfig parse_sm_config(const TextFile& file);
SiteConfig read_sm_config(const std::string& path);

// `base` with `changes` on top.
SmSettings overlaid(SmSettings base, const SmSettings& changes);
uint64_t number_in(const SmSettings& settings, const std::string& name, uint64_t otherwise);

// The options file for an SM that runs in the lab's folder and keeps its files under `name`.
std::string sm_config_text(const SmSettings& settings, const std::string& name);

}  // namespace ibconform::lab
