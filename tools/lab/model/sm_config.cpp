#include "tools/lab/model/sm_config.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <set>

#include "harness/base/text.h"

namespace ibconform::lab {
namespace {

// OpenSM reads lines in pieces of 1,023 bytes, and would take the second piece for an option.
constexpr size_t max_line = 1000;

bool names_input_file(const std::string& option) {
  static const std::set<std::string> options{"cn_guid_file",
                                             "guid_routing_order_file",
                                             "hop_weights_file",
                                             "ids_guid_file",
                                             "io_guid_file",
                                             "lfts_file",
                                             "lid_matrix_dump_file",
                                             "node_name_map_name",
                                             "per_module_logging_file",
                                             "port_prof_ignore_file",
                                             "port_search_ordering_file",
                                             "prefix_routes_file",
                                             "qos_policy_file",
                                             "root_guid_file",
                                             "sa_db_file",
                                             "torus_config"};
  return options.contains(option);
}

// Other builds of OpenSM have more options, so anything that looks like a path counts.
bool reaches_outside(const std::string& option, std::string_view value) {
  static const std::set<std::string> options{"guid", "daemon", "sm_inactive", "log_max_size"};
  return options.contains(option) || option.starts_with("console") ||
         option.find("plugin") != std::string::npos || option.ends_with("_file") ||
         option.ends_with("_dir") || value.find('/') != std::string_view::npos || value == "..";
}

bool is_switched_off(std::string_view value) {
  return value == "(null)" || value == "FALSE" || value == "off" || parse_number(value) == 0;
}

SmSettings defaults() {
  return {{"max_wire_smps", "64"},
          {"max_wire_smps2", "64"},
          // Without these it would read this machine's own files.
          {"qos_policy_file", "qos-policy.conf"},
          {"prefix_routes_file", "prefix-routes.conf"},
          {"per_module_logging_file", "per-module-logging.conf"},
          {"torus_config", "torus-2QoS.conf"}};
}

}  // namespace

SiteConfig parse_sm_config(const TextFile& file) {
  SiteConfig config;
  for (const Line& line : file.lines()) {
    const std::string_view text = line.text.substr(0, line.text.find('#'));
    const std::string option = lower_case(text.substr(0, text.find_first_of(" \t")));
    std::string value(trim(text.substr(option.size())));
    if (option.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
      throw file.error_at(line.number, "expected an OpenSM option, a space and its value");
    }
    if (value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0]) {
      value = value.substr(1, value.size() - 2);
    }
    if (value.empty()) continue;
    if (const std::string word = lower_case(value); word == "true" || word == "false") {
      value = word == "true" ? "TRUE" : "FALSE";
    }
    if (names_input_file(option)) {
      if (value != "(null)") value = std::filesystem::absolute(value);
    } else if (reaches_outside(option, value)) {
      if (!is_switched_off(value)) config.ignored.push_back(option);
      continue;
    }
    if (option.size() + value.size() > max_line || value.find('\n') != std::string::npos) {
      throw file.error_at(line.number, "the line is too long for OpenSM");
    }
    config.settings[option] = value;
  }
  return config;
}

SiteConfig read_sm_config(const std::string& path) {
  return parse_sm_config(read_text_file(path, mebibyte));
}

SmSettings overlaid(SmSettings base, const SmSettings& changes) {
  for (const auto& [option, value] : changes) base[option] = value;
  return base;
}

uint64_t number_in(const SmSettings& settings, const std::string& name, uint64_t otherwise) {
  const auto found = settings.find(name);
  // As OpenSM reads it: a leading zero means octal.
  return found == settings.end() ? otherwise : std::strtoull(found->second.c_str(), nullptr, 0);
}

std::string sm_config_text(const SmSettings& settings, const std::string& name) {
  // The lab follows the SM by its log, which must therefore hold errors and information.
  const SmSettings fixed{{"log_file", name + ".log"},
                         {"log_flags", std::to_string(number_in(settings, "log_flags", 0) | 3)},
                         {"force_log_flush", "TRUE"},
                         {"accum_log_file", "TRUE"},
                         {"dump_files_dir", name + "-files"},
                         {"partition_config_file", "partitions.conf"}};
  std::string text;
  for (const auto& [option, value] : overlaid(overlaid(defaults(), settings), fixed)) {
    text += fmt::format("{} {}\n", option, value);
  }
  return text;
}

}  // namespace ibconform::lab
