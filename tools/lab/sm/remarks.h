// What OpenSM says of itself and its files, on its standard streams and in its log.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ibconform::lab {

// It objects to much of a partition file only at these log levels.
constexpr const char* per_module_logging = "osm_prtn_config.c 0x0f\n";

enum class Topic {
  version,
  read_options,
  came_up,
  routed,
  gave_way,
  unknown_option,
  objection,
  caution
};

struct Remark {
  Topic topic;
  std::string_view role;  // Of the file that it is about, as in SiteFile; may be empty.
  std::string text;       // Without time, function or key. Not safe to print.
};

// The lines of `said` that hold a remark, which is all that remarks_in() needs of it.
std::string remarkable_lines(std::istream& said);
// In order, and each once.
std::vector<Remark> remarks_in(const std::string& lines);

// Whether the log and the standard output both reach us, in OpenSM's words. If not, the want of an
// objection says nothing.
bool is_understood(const std::vector<Remark>& remarks);
// The same of the log alone.
bool is_log_understood(const std::vector<Remark>& remarks);
inline constexpr const char* log_not_understood =
    "the SM's log or output is silent, or is not in OpenSM's words";

// These are empty if it has not said.
std::string banner_in(const std::string& output);  // Of --version. Safe to print.
std::string version_in(const std::vector<Remark>& remarks);
std::string routing_engine_in(const std::vector<Remark>& remarks);

// The line, up to the name of any key in it.
std::string without_keys(std::string_view line);

}  // namespace ibconform::lab
