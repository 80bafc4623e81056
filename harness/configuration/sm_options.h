// OpenSM's options: how it reads them, and what it takes for those that it is not given.
#pragma once

#include <map>

#include "harness/configuration/words.h"

namespace ibconform {

// OpenSM takes what follows on a longer line for another option.
inline constexpr size_t longest_option_line = 1022;

// The values of those that are set, by name.
struct SmOptions : std::map<std::string, std::string> {
  using map::map;

  // As a line of the file does: what is not a fit number leaves an earlier value in place.
  void take(const std::string& option, const std::string& value);

  // Each gives OpenSM's default for an option that is not set, or is out of range. Text is empty
  // for
  // "(null)".
  std::string text(const std::string& option) const;
  uint64_t number(const std::string& option) const;
  bool is_on(const std::string& option) const;
  // In the order in which they are tried. Empty if none is named, so that minhop routes.
  std::vector<std::string> engines() const;
  std::string first_engine() const { return engines().empty() ? "minhop" : engines().front(); }
  // A QoS option such as "sl2vl" for one kind of port, such as "swe", or else for all ports.
  std::string qos_text(const std::string& kind, const std::string& option) const;
  // The first numbers of such an option, with zeros after its last.
  std::vector<unsigned> qos_numbers(const std::string& kind, const std::string& option,
                                    size_t count) const;
};

// `base` with `changes` on top.
SmOptions overlaid(SmOptions base, const SmOptions& changes);

// The name and the value on one line of an options file. A comment has neither.
std::pair<std::string, std::string> option_in(std::string_view line);
SmOptions parse_sm_options(std::string_view content);

// False if the option is known to be a number, and the value is none or is too large for it.
bool takes_value(const std::string& option, const std::string& value);
// Of an option, a field or a file. Other builds have more keys, and derive some from a seed.
bool names_a_key(std::string_view name);
bool is_boolean_option(std::string_view option);
bool is_read_only_at_start(std::string_view option);
// Whether OpenSM only reads the file that this option names. The partition file is not counted.
bool names_input_file(std::string_view option);
// Whether it says where OpenSM runs or writes, or what it loads, its partition file included.
bool concerns_its_host(std::string_view option);

// What the SM's program makes of an options file when it is asked to write it out again.
struct OptionsEcho {
  SmOptions given;  // Without those that would reach outside the lab, which it was not given.
  SmOptions written;
  std::string text;                  // The whole file that it wrote.
  std::vector<std::string> unknown;  // What it said of names that it does not know.
  int status = 0;
};

}  // namespace ibconform
