// Where two versions of a file of the SM differ. It knows no format, but for `name=value` in a line
// and a line that begins with the name of an option. Comments do not count.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/base/files.h"
#include "harness/base/screen.h"
#include "harness/base/text.h"
#include "harness/configuration/sm_options.h"
#include "tools/lab/behaviour/discrepancies.h"

namespace ibconform::lab {
namespace {

using Pieces = std::vector<std::string_view>;

Pieces filled_lines_of(const TextFile& file) {
  Pieces lines;
  for (const Line& line : file.lines()) lines.push_back(line.text);
  return lines;
}

Pieces words_of_line(std::string_view line) {
  Pieces words;
  while (!line.empty()) words.push_back(take_word(line));
  return words;
}

bool is_a_name(std::string_view word) {
  const auto fits = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !word.empty() && std::isalpha(static_cast<unsigned char>(word[0])) != 0 &&
         std::ranges::all_of(word, fits);
}

std::string label_of(const Pieces& words, size_t index) {
  const std::string_view word = words[index];
  const size_t sign = word.find_first_of("=:");
  if (sign != word.npos && is_a_name(word.substr(0, sign)))
    return std::string(word.substr(0, sign));
  return words.size() == 2 && is_a_name(words[0]) ? std::string(words[0]) : "text";
}

class FileComparison {
 public:
  explicit FileComparison(std::string_view name) : holds_keys_(names_a_key(name)) {}

  std::vector<FieldChange> of(const Pieces& before, const Pieces& after) && {
    const Pieces gone = only_in(before, after);
    const Pieces come = only_in(after, before);
    if (gone.empty() && come.empty()) {
      const auto [one, other] = std::mismatch(before.begin(), before.end(), after.begin());
      if (one != before.end()) changes_.push_back({"", "order", shown(*one), shown(*other)});
    } else if (before.size() != after.size()) {
      add_lines(gone, "there", "missing");
      add_lines(come, "missing", "there");
    } else {
      for (size_t at = 0; at < before.size(); ++at) {
        if (before[at] != after[at]) compare_line(at + 1, before[at], after[at]);
      }
    }
    return std::move(changes_);
  }

 private:
  static Pieces only_in(const Pieces& these, const Pieces& those) {
    std::multiset<std::string_view> others(those.begin(), those.end());
    Pieces rest;
    for (const std::string_view line : these) {
      if (!others.extract(line)) rest.push_back(line);
    }
    return rest;
  }

  std::string shown(const Pieces& words, size_t index) const {
    const bool is_secret = (holds_keys_ && index > 0) || names_a_key(label_of(words, index));
    return is_secret && !is_a_name(words[index]) ? "(withheld)" : printable(words[index]);
  }

  std::string shown(std::string_view line) const {
    const Pieces words = words_of_line(line);
    std::vector<std::string> parts;
    for (size_t index = 0; index < words.size(); ++index) parts.push_back(shown(words, index));
    return shortened(fmt::format("{}", fmt::join(parts, " ")), screen_width);
  }

  void add_lines(const Pieces& lines, const char* before, const char* after) {
    for (const std::string_view line : lines) {
      changes_.push_back({"the line `" + shown(line) + '`', "lines", before, after});
    }
  }

  void compare_line(size_t number, std::string_view before, std::string_view after) {
    const std::string row = fmt::format("entry {}", number);
    const Pieces a = words_of_line(before);
    const Pieces b = words_of_line(after);
    if (a.size() != b.size()) return changes_.push_back({row, "text", shown(before), shown(after)});
    std::set<std::string> told;
    for (size_t index = 0; index < a.size(); ++index) {
      if (a[index] == b[index]) continue;
      const std::string label = label_of(a, index);
      if (!told.insert(label).second) continue;
      // A bare word says little without its line.
      changes_.push_back(label == "text"
                             ? FieldChange{row, label, shown(before), shown(after)}
                             : FieldChange{row, label, shown(a, index), shown(b, index)});
    }
  }

  bool holds_keys_;  // After the GUID that begins each line.
  std::vector<FieldChange> changes_;
};

}  // namespace

std::vector<FieldChange> changes_in_file(std::string_view name, std::string_view before,
                                         std::string_view after) {
  return FileComparison(name).of(filled_lines_of({"", std::string(before)}),
                                 filled_lines_of({"", std::string(after)}));
}

}  // namespace ibconform::lab
