// Reading dumps word by word. They run to millions of lines, so nothing is copied or listed.
#pragma once

#include <algorithm>

#include "harness/base/files.h"
#include "harness/base/text.h"
#include "harness/wire/types.h"

namespace ibconform::routing {

class Scanner {
 public:
  explicit Scanner(const TextFile& file) : file_(file), unread_(file.content) {}

  // Moves to the next line that is neither blank nor a comment.
  bool next_line() {
    while (!unread_.empty()) {
      const size_t left = unread_.size();
      const std::string_view line = take_line(unread_);
      rest_ = trim(line);
      is_unfinished_ = line.size() == left;
      ++line_;
      if (!rest_.empty() && rest_[0] != '#') return true;
    }
    return false;
  }

  size_t line() const { return line_; }
  std::string_view rest() const { return rest_; }
  // The file ends in this line, and without a line end. It was saved so, or it is cut short.
  bool is_unfinished() const { return is_unfinished_; }
  UsageError cut_line() const { return error("the line is unfinished: is the file cut short?"); }

  // The texts to look for are in lower case, and match in any.
  bool at(std::string_view text) const {
    return std::ranges::equal(rest_.substr(0, text.size()), text, same_letter);
  }
  bool has(std::string_view text) const { return Scanner(*this).skip_past(text); }
  bool skip_past(std::string_view text) { return take_until(text).has_value(); }
  std::optional<std::string_view> take_until(std::string_view text) {
    const auto found =
        std::search(rest_.begin(), rest_.end(), text.begin(), text.end(), same_letter);
    if (found == rest_.end()) return {};
    const std::string_view before = rest_.substr(0, found - rest_.begin());
    rest_.remove_prefix(before.size() + text.size());
    return before;
  }
  Scanner& after(std::string_view text) {
    if (!skip_past(text)) throw error("expected \"" + std::string(text) + "\"");
    return *this;
  }

  // The next run of letters, digits and points; empty at the end of the line.
  std::string_view word() {
    const auto in_word = [](char c) {
      return (c >= '0' && c <= '9') || (lower(c) >= 'a' && lower(c) <= 'z') || c == '.' || c == '?';
    };
    rest_.remove_prefix(std::ranges::find_if(rest_, in_word) - rest_.begin());
    const std::string_view found =
        rest_.substr(0, std::ranges::find_if_not(rest_, in_word) - rest_.begin());
    rest_.remove_prefix(found.size());
    return found;
  }
  uint64_t number(std::string_view what, uint64_t most) {
    return checked(parse_number(word()), what, most);
  }
  uint64_t hex(std::string_view what, uint64_t most) {
    return checked(parse_hex(word()), what, most);
  }
  Guid guid() { return Guid{hex("a GUID", UINT64_MAX)}; }

  UsageError error(std::string_view problem) const { return file_.error_at(line_, problem); }

 private:
  static char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
  static bool same_letter(char found, char wanted) { return lower(found) == wanted; }
  uint64_t checked(std::optional<uint64_t> value, std::string_view what, uint64_t most) const {
    if (!value || *value > most) throw error("expected " + std::string(what));
    return *value;
  }

  const TextFile& file_;
  std::string_view unread_, rest_;
  size_t line_ = 0;
  bool is_unfinished_ = false;
};

}  // namespace ibconform::routing
