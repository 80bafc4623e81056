// What a running OpenSM was given: its options, and the files that they name.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "harness/base/files.h"

namespace ibconform {

using SmOptions = std::map<std::string, std::string>;

struct SmConfiguration {
  SmOptions options;
  std::filesystem::path folder;  // Where it runs, and so where a relative path starts.

  // Each gives OpenSM's default for an option that is not set. Text is empty for "(null)".
  std::string text(const std::string& option) const;
  uint64_t number(const std::string& option) const;
  bool is_on(const std::string& option) const { return text(option) == "TRUE"; }
  // A QoS option such as "sl2vl" for one kind of port, such as "swe", or else for all ports.
  std::string qos_text(const std::string& kind, const std::string& option) const;

  // Each is nothing if there is no such file.
  std::optional<TextFile> file_named_by(const std::string& option) const;
  std::optional<TextFile> file_written(const std::string& name) const;  // A cache or a dump.
};

// The parts of `text` between any of the separators, trimmed, and without the empty ones.
std::vector<std::string_view> parts_of(std::string_view text, std::string_view separators);

// The numbers on each line that begins with one, as in a list of GUIDs or a cache of LIDs.
std::vector<std::vector<uint64_t>> rows_of_numbers(const std::optional<TextFile>& file);

}  // namespace ibconform
