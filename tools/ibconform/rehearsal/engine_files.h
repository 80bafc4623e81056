// The files with which OpenSM runs each routing engine, for a site that has its own.
#pragma once

#include "tools/ibconform/rehearsal/twin.h"

namespace ibconform {

inline constexpr const char* engine_options_name = "opensm.conf";
inline constexpr std::string_view engine_options_head =
    "# Written by `ibconform rehearse --engines`.\n";

struct EngineFiles {
  std::string engine;
  std::vector<std::string> changes;          // The lines that are not the site's own.
  std::map<std::string, std::string> files;  // By name: the options, and what lies beside them.
};

// One for each way to run it that is worth a try, as with different roots. None holds a key.
std::vector<EngineFiles> files_for(const std::string& engine, const Choosing& setting);

// The site's options that are keys.
std::vector<std::string> keys_in(const lab::Site& site);

}  // namespace ibconform
