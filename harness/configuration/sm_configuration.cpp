#include "harness/configuration/sm_configuration.h"

#include "harness/base/text.h"

namespace ibconform {
namespace {

// Any other option is zero, false or empty unless it is set.
std::string default_of(const std::string& option) {
  static const SmOptions defaults{
      {"force_link_speed", "15"},
      {"force_link_speed_ext", "31"},
      {"force_link_width", "255"},
      {"head_of_queue_lifetime", "0x12"},
      {"leaf_head_of_queue_lifetime", "0x10"},
      {"leaf_vl_stall_count", "7"},
      {"local_phy_errors_threshold", "8"},
      {"max_op_vls", "5"},
      {"overrun_errors_threshold", "8"},
      {"packet_life_time", "0x12"},
      {"part_enforce", "both"},
      {"qos_high_limit", "0"},
      {"qos_sl2vl", "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,7"},
      {"qos_vlarb_high", "0:4,1:0,2:0,3:0,4:0,5:0,6:0,7:0,8:0,9:0,10:0,11:0,12:0,13:0,14:0"},
      {"qos_vlarb_low", "0:0,1:4,2:4,3:4,4:4,5:4,6:4,7:4,8:4,9:4,10:4,11:4,12:4,13:4,14:4"},
      {"subnet_prefix", "0xfe80000000000000"},
      {"subnet_timeout", "0x12"},
      {"sweep_interval", "10"},
      {"use_mfttop", "TRUE"},
      {"vl_stall_count", "7"}};
  const auto found = defaults.find(option);
  return found == defaults.end() ? "" : found->second;
}

std::optional<TextFile> file_if_any(const std::filesystem::path& path) {
  if (!is_regular_file(path)) return std::nullopt;
  return peek_text_file(path, 256 * mebibyte);
}

}  // namespace

std::string SmConfiguration::text(const std::string& option) const {
  const auto found = options.find(option);
  const bool is_set = found != options.end() && found->second != "(null)" && found->second != "-1";
  return is_set ? found->second : default_of(option);
}

uint64_t SmConfiguration::number(const std::string& option) const {
  return parse_number(text(option)).value_or(parse_number(default_of(option)).value_or(0));
}

std::string SmConfiguration::qos_text(const std::string& kind, const std::string& option) const {
  const std::string own = text("qos_" + kind + '_' + option);
  return own.empty() ? text("qos_" + option) : own;
}

std::optional<TextFile> SmConfiguration::file_named_by(const std::string& option) const {
  return file_if_any(folder / text(option));
}

std::optional<TextFile> SmConfiguration::file_written(const std::string& name) const {
  return file_if_any(folder / text("dump_files_dir") / name);
}

std::vector<std::string_view> parts_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find_first_of(separators));
    if (!trim(part).empty()) parts.push_back(trim(part));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return parts;
}

std::vector<std::vector<uint64_t>> rows_of_numbers(const std::optional<TextFile>& file) {
  std::vector<std::vector<uint64_t>> rows;
  if (!file) return rows;
  for (const Line& line : file->lines()) {
    std::vector<uint64_t> row;
    for (const std::string_view word : parts_of(line.text, " \t")) {
      const auto number = parse_number(word);
      if (!number) break;
      row.push_back(*number);
    }
    if (!row.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace ibconform
