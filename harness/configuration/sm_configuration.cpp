#include "harness/configuration/sm_configuration.h"

namespace ibconform {
namespace {

std::optional<TextFile> file_if_any(const std::filesystem::path& path) {
  if (!is_regular_file(path)) return std::nullopt;
  return peek_text_file(path, 256 * mebibyte);
}

}  // namespace

std::optional<TextFile> SmConfiguration::file_named_by(const std::string& option) const {
  return file_if_any(folder / text(option));
}

std::optional<TextFile> SmConfiguration::file_written(const std::string& name) const {
  return file_if_any(folder / text("dump_files_dir") / name);
}

std::vector<std::vector<uint64_t>> rows_of_numbers(const std::optional<TextFile>& file) {
  std::vector<std::vector<uint64_t>> rows;
  if (!file) return rows;
  for (const Line& line : file->lines()) {
    std::vector<uint64_t> row;
    for (const std::string_view word : parts_of(line.text, " \t")) {
      const auto number = sm_number(word);
      if (!number) break;
      row.push_back(*number);
    }
    if (!row.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace ibconform
