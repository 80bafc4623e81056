#include "harness/intent/toml_limits.h"

#include <fmt/core.h>

#include <algorithm>

namespace ibconform::intent {
namespace {

constexpr size_t most_values = 1'000'000;
constexpr size_t most_dots_in_a_line = 16;
constexpr size_t most_dots = 10'000;

// Where the string or the comment that starts at `at` ends.
size_t end_of_text(std::string_view content, size_t at) {
  const char quote = content[at];
  if (quote == '#') return std::min(content.find('\n', at), content.size());
  const std::string triple(3, quote);
  const std::string closing = content.substr(at).starts_with(triple) ? triple : triple.substr(2);
  for (at += closing.size(); at < content.size(); ++at) {
    if (quote == '"' && content[at] == '\\') {
      ++at;
    } else if (content.substr(at).starts_with(closing)) {
      return closing == triple ? content.find_first_not_of(quote, at) : at + 1;
    }
  }
  return content.size();
}

}  // namespace

void require_modest_toml(const TextFile& file) {
  const std::string_view content = file.content;
  size_t values = 0;
  size_t dots = 0;
  size_t dots_in_line = 0;
  for (size_t at = 0; at < content.size();) {
    const char letter = content[at];
    const auto require_at_most = [&](size_t count, size_t most, std::string_view what) {
      if (count <= most) return;
      throw file.error_at(1 + std::ranges::count(content.substr(0, at), '\n'),
                          fmt::format("more than the limit of {} {}", most, what));
    };
    if (letter == '\n') dots_in_line = 0;
    if (letter == ',' || letter == '=' || letter == '[')
      require_at_most(++values, most_values, "values");
    if (letter == '.') {
      require_at_most(++dots_in_line, most_dots_in_a_line, "dots outside quotes in a line");
      require_at_most(++dots, most_dots, "dots outside quotes");
    }
    at = letter == '"' || letter == '\'' || letter == '#' ? end_of_text(content, at) : at + 1;
  }
}

}  // namespace ibconform::intent
