// OpenSM's options file, made safe to use in a lab.
#pragma once

#include <filesystem>

#include "harness/configuration/sm_options.h"

namespace ibconform::lab {

struct OptionLine {
  size_t number;
  std::string text;   // What the lab's SM gets, with its line end.
  std::string token;  // What OpenSM takes for the name; empty for a comment.
  std::string name;   // What was meant: the token, from its first letter to the end of that word.
  std::string value;
  bool left_out = false;  // It names a real port, a place to write or code to load.
  bool cut = false;       // It was too long.
  bool runs_on = false;   // A CR in it was meant to end the line.
};

struct SiteConfig {
  std::vector<OptionLine> lines;
  SmOptions settings;  // Of the lines that are not left out.

  // The options that were left out, and would have had an effect.
  std::vector<std::string> left_out() const;
};

// Files that the options name for reading are found from `folder`.
SiteConfig parse_sm_config(const TextFile& file, const std::filesystem::path& folder);

// The options file for an SM that runs in the lab's folder and keeps its files under `name`: the
// site's lines, and then those of `settings` that say something else.
std::string sm_config_text(const SiteConfig& site, const SmOptions& settings,
                           const std::string& name);

}  // namespace ibconform::lab
