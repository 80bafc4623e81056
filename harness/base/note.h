// What a report says beside its verdicts.
#pragma once

#include <array>
#include <string>

namespace ibconform {

struct Note {
  enum class Kind {
    remark,
    unchecked,         // The text names what was not checked.
    limit,             // The text is a sentence on what was judged only in part.
    twin_limit,        // Likewise, on how a twin differs from its fabric.
    adaptive_routing,  // Likewise, on what the static routes leave unproven.
  };

  Note(std::string words, Kind of_kind = Kind::remark, std::string mending_flag = {})
      : text(std::move(words)), kind(of_kind), flag(std::move(mending_flag)) {}
  Note(const char* words) : text(words) {}
  bool operator==(const Note&) const = default;

  bool is_a_gap() const { return kind != Kind::remark; }
  std::string advice() const { return flag.empty() ? "" : ": give " + flag; }
  std::string sentence() const {
    return kind == Kind::unchecked ? "Not checked: " + text + advice() + '.' : text + advice();
  }

  std::string text;
  Kind kind = Kind::remark;
  std::string flag;  // That would close the gap.
};
inline constexpr std::array note_kind_names = {"remark", "unchecked", "limit", "twin_limit",
                                               "adaptive_routing"};

inline Note not_checked(std::string what, std::string flag = {}) {
  return {std::move(what), Note::Kind::unchecked, std::move(flag)};
}
inline Note limit_note(std::string sentence, std::string flag = {}) {
  return {std::move(sentence), Note::Kind::limit, std::move(flag)};
}

}  // namespace ibconform
