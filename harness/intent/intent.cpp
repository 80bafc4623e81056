#include "harness/intent/intent.h"

#include <fmt/format.h>

#include "harness/base/edit_distance.h"
#include "harness/base/screen.h"
#include "harness/base/text.h"

namespace ibconform::intent {

std::string to_text(const Terms& terms) {
  constexpr size_t most_terms = 3;
  std::string text;
  for (size_t at = 0; at < std::min(terms.size(), most_terms); ++at) {
    text += (at > 0 ? "," : "") + shortened(printable(terms[at].text), screen_width);
  }
  return terms.size() > most_terms ? text + ",..." : text;
}

std::string Intent::place(size_t line) const { return fmt::format("{}:{}", printable(path), line); }

const Terms* Intent::group_named(const Term& term, const Terms* within) const {
  const auto found = groups.find(lower_case(term.text));
  return found == groups.end() || &found->second == within ? nullptr : &found->second;
}

std::string nearest_of(std::string_view word, std::span<const std::string_view> choices) {
  NearNames near(word);
  for (const std::string_view choice : choices) near.consider(choice, choice);
  return near.nearest();
}

std::vector<std::string> items_of(std::string_view list) {
  std::vector<std::string> items;
  size_t start = 0;
  bool bracketed = false;
  for (size_t at = 0; at <= list.size(); ++at) {
    if (at < list.size()) {
      if (list[at] == '[' || list[at] == ']') bracketed = list[at] == '[';
      if (bracketed || list[at] != ',') continue;
    }
    const std::string_view item = trim(list.substr(start, at - start));
    if (!item.empty()) items.emplace_back(item);
    start = at + 1;
  }
  return items;
}

}  // namespace ibconform::intent
