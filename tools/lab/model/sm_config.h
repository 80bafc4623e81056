// OpenSM's options file, read as OpenSM reads it, and made safe to use in a lab.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "harness/base/files.h"

namespace ibconform::lab {

using SmSettings = std::map<std::string, std::string>;

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
// OpenSM takes what follows on a longer line for another option.
constexpr size_t longest_option_line = 1022;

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
  SmSettings settings;  // Of the lines that are not left out.

  // The options that were left out, and would have had an effect.
  std::vector<std::string> left_out() const;
  // Those left out that upstream OpenSM lacks: another build's, or misspelt.
  std::vector<std::string> foreign_left_out() const;
};

// Whether text follows a carriage return with no line feed between them.
bool has_bare_carriage_return(std::string_view text);

// Whether OpenSM only reads the file that this option names.
bool names_input_file(const std::string& option);

// Files that the options name for reading are found from `folder`.
SiteConfig parse_sm_config(const TextFile& file, const std::filesystem::path& folder);

// `base` with `changes` on top.
SmSettings overlaid(SmSettings base, const SmSettings& changes);
uint64_t number_in(const SmSettings& settings, const std::string& name, uint64_t otherwise);

// The options file for an SM that runs in the lab's folder and keeps its files under `name`: the
// site's lines, and then those of `settings` that say something else.
std::string sm_config_text(const SiteConfig& site, const SmSettings& settings,
                           const std::string& name);

}  // namespace ibconform::lab
