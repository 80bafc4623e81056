#include "harness/transport/settings_files.h"

#include <unistd.h>

#include "harness/base/text.h"

namespace ibconform {
namespace {

constexpr std::string_view key_form =
    "expected a 64-bit key: hexadecimal after 0x, or decimal with no leading zero";

std::string_view without_comment(std::string_view text) {
  return trim(text.substr(0, text.find('#')));
}

}  // namespace

std::optional<uint64_t> parse_key(std::string_view text) {
  const auto key = parse_number(text);
  const bool padded = text.size() > 1 && text[0] == '0' && text[1] != 'x' && text[1] != 'X';
  return padded && key > 7U ? std::nullopt : key;
}

uint64_t parse_key_file(const TextFile& file) {
  const std::vector<Line> lines = file.lines();
  if (lines.empty()) throw file.error_at(1, "the file holds no key");
  if (lines.size() > 1)
    throw file.error_at(lines[1].number, "a key file holds one key and nothing else");
  const auto key = parse_key(without_comment(lines[0].text));
  if (!key) throw file.error_at(lines[0].number, key_form);
  return *key;
}

DiagConfig parse_diag_config(const TextFile& file) {
  DiagConfig config;
  for (const Line& line : file.lines()) {
    const size_t equals = line.text.find('=');
    if (equals == std::string_view::npos) throw file.error_at(line.number, "expected name=value");
    const std::string name = lower_case(trim(line.text.substr(0, equals)));
    const std::string_view value = without_comment(line.text.substr(equals + 1));
    const auto number = [&](unsigned most) {
      const auto parsed = parse_number(value);
      if (!parsed || *parsed > most)
        throw file.error_at(line.number, name + " must be a number up to " + std::to_string(most));
      // To infiniband-diags, 0 means the default.
      return *parsed == 0 ? std::nullopt : std::optional(static_cast<unsigned>(*parsed));
    };
    const auto key = [&] {
      if (const auto parsed = parse_key(value)) return *parsed;
      throw file.error_at(line.number, key_form);
    };
    if (name == "ca") config.device = value;
    if (name == "port") config.port = number(254);
    if (name == "timeout") config.timeout_ms = number(600'000);
    if (name == "sa_key") config.sa_key = key();
    if (name == "m_key") config.m_key = key();
  }
  return config;
}

DiagConfig read_diag_config(const std::string& path) {
  if (!path.empty()) return parse_diag_config(read_text_file(path, mebibyte));
  const std::string system_file = "/etc/infiniband-diags/ibdiag.conf";
  // With keys in it, it is often for root only.
  return access(system_file.c_str(), R_OK) == 0 ? read_diag_config(system_file) : DiagConfig();
}

}  // namespace ibconform
