#include "harness/configuration/sm_configuration.h"

#include <unistd.h>

namespace ibconform {
namespace {

std::optional<TextFile> file_if_any(const std::filesystem::path& path) {
  if (!is_regular_file(path)) return std::nullopt;
  return peek_text_file(path, 256 * mebibyte);
}

}  // namespace

std::optional<TextFile> SmConfiguration::file_named_by(const std::string& option) const {
  const std::filesystem::path named = folder / text(option);
  if (!site) return file_if_any(named);
  if (option == "partition_config_file") return site->partitions;
  const auto beside = std::filesystem::path(site->options_path).replace_filename(named.filename());
  for (const std::filesystem::path& path : {named, beside}) {
    const bool is_readable = access(path.c_str(), R_OK) == 0 && is_regular_file(path);
    if (is_readable) return read_exact_file(path, 256 * mebibyte);
  }
  return std::nullopt;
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
