#include "harness/base/standard_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <utility>

#include "harness/base/files.h"

namespace ibconform {

void require_one_standard_input(const std::vector<std::string>& inputs) {
  const auto count = std::ranges::count_if(inputs, [](const std::string& path) {
    return is_standard_input(path) || path == "/dev/stdin";
  });
  if (count > 1 && std::ranges::any_of(inputs, is_standard_input)) {
    throw UsageError("standard input (-) is named for two files; it can stand for only one");
  }
}

std::string read_standard_input(size_t max_bytes) {
  constexpr size_t most_kept = 64 * mebibyte;
  static std::mutex mutex;
  static std::string content;
  const std::lock_guard lock(mutex);
  for (std::array<char, 65536> block{}; content.size() <= max_bytes && !std::feof(stdin);) {
    content.append(block.data(), std::fread(block.data(), 1, block.size(), stdin));
    if (std::ferror(stdin)) {
      throw UsageError(
          fmt::format("cannot read {}: {}", standard_input_name, std::strerror(errno)));
    }
  }
  return content.size() > most_kept ? std::exchange(content, {}) : content;
}

}  // namespace ibconform
