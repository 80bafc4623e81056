#include "tools/lab/model/sm_config.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"

namespace ibconform::lab {
namespace {

constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr const char* left_out_line = "# Left out by the lab.\n";

// Other builds of OpenSM have more options, so anything that looks like a path counts.
bool reaches_outside(const std::string& option, std::string_view value) {
  if (option == "honor_guid2lid_file") return false;  // It is TRUE or FALSE.
  return concerns_its_host(option) || option.starts_with("console") ||
         option.find("plugin") != std::string::npos || option.ends_with("_file") ||
         option.ends_with("_dir") || value.find('/') != std::string_view::npos || value == "..";
}

bool is_switched_off(std::string_view value) {
  return value == "(null)" || value == "FALSE" || value == "off" || parse_number(value) == 0;
}

SmOptions defaults() {
  return {{"max_wire_smps", "64"},
          {"max_wire_smps2", "64"},
          // Without these it would read this machine's own files.
          {"qos_policy_file", "qos-policy.conf"},
          {"prefix_routes_file", "prefix-routes.conf"},
          {"torus_config", "torus-2QoS.conf"}};
}

std::string name_in(std::string_view token) {
  while (!token.empty() && letters.find(token[0]) == token.npos) {
    // It may be a key that has slipped to a line of its own.
    if (token[0] >= '0' && token[0] <= '9') return "";
    token.remove_prefix(1);
  }
  return std::string(
      token.substr(0, token.find_first_not_of(std::string(letters) + "0123456789_")));
}

OptionLine read_line(size_t number, std::string_view text) {
  OptionLine line{
      .number = number, .text = std::string(text), .cut = text.size() > longest_option_line};
  line.runs_on = has_bare_carriage_return(text);
  if (line.cut) line.text = std::string(text.substr(0, longest_option_line - 1)) + '\n';
  std::tie(line.token, line.value) = option_in(line.text);
  line.name = name_in(line.token);
  line.left_out =
      !names_input_file(line.token) && (reaches_outside(lower_case(line.name), line.value) ||
                                        line.token.find('/') != std::string::npos);
  if (line.left_out) line.text = left_out_line;
  return line;
}

}  // namespace

std::vector<std::string> SiteConfig::left_out() const {
  std::vector<std::string> names;
  for (const OptionLine& line : lines) {
    if (line.left_out && !line.name.empty() && !is_switched_off(line.value))
      names.push_back(line.name);
  }
  return names;
}

SiteConfig parse_sm_config(const TextFile& file, const std::filesystem::path& folder) {
  SiteConfig config;
  for (std::string_view rest = file.content; !rest.empty();) {
    const std::string_view text = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest.remove_prefix(text.size());
    OptionLine line = read_line(config.lines.size() + 1, text);
    if (text.find('\0') != text.npos) throw file.error_at(line.number, "it holds a zero byte");
    if (names_input_file(line.token) && !line.value.empty() && line.value != "(null)" &&
        line.value[0] != '/') {
      line.value = folder / line.value;
      line.text = fmt::format("{} {}\n", line.token, line.value);
      if (line.text.size() > longest_option_line || line.value.find_first_of("#\n") != text.npos) {
        throw file.error_at(line.number, "OpenSM cannot be given the full path of this file");
      }
    }
    if (!line.left_out && !line.name.empty() && line.name == line.token) {
      config.settings[line.name] = line.value;
    }
    config.lines.push_back(std::move(line));
  }
  return config;
}

std::string sm_config_text(const SiteConfig& site, const SmOptions& settings,
                           const std::string& name) {
  // Only its log tells what the SM objects to and which engine has routed.
  const SmOptions fixed{{"log_file", name + ".log"},
                        {"log_flags", fmt::format("{:#04x}", settings.number("log_flags") | 3)},
                        {"per_module_logging_file", "per-module-logging.conf"},
                        {"force_log_flush", "TRUE"},
                        {"accum_log_file", "TRUE"},
                        {"dump_files_dir", name + "-files"},
                        {"partition_config_file", "partitions.conf"}};
  SmOptions added = overlaid(overlaid(defaults(), settings), fixed);
  for (const auto& [option, value] : site.settings) {
    if (added.contains(option) && added.at(option) == value) added.erase(option);
  }
  std::string text;
  // OpenSM acts on each line at every sweep, even on one that a later line overrules.
  for (const OptionLine& line : site.lines) {
    text += added.contains(line.token) ? left_out_line : line.text;
  }
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  for (const auto& [option, value] : added) text += fmt::format("{} {}\n", option, value);
  return text;
}

}  // namespace ibconform::lab
