#include "tools/lab/drawing/blanks.h"

#include "harness/base/text.h"

namespace ibconform::lab {
namespace {

// Takes the blank that `text` begins with.
std::vector<std::string_view> take_choices(std::string_view& text) {
  std::vector<std::string_view> choices;
  size_t depth = 0;
  for (size_t start = 1, at = 0; at < text.size(); ++at) {
    if (text[at] == '{') ++depth;
    if (depth == 1 && (text[at] == '|' || text[at] == '}')) {
      choices.push_back(text.substr(start, at - start));
      start = at + 1;
    }
    if (text[at] == '}' && --depth == 0) {
      text.remove_prefix(at + 1);
      return choices;
    }
  }
  throw std::logic_error("a brace is not closed");
}

std::optional<std::string> item_of(std::string_view name, const Lists& lists, Dice& dice) {
  if (const auto least = parse_number(name.substr(0, name.find('-')))) {
    const uint64_t most = parse_number(name.substr(name.find('-') + 1)).value();
    return std::to_string(*least + dice.below(most - *least + 1));
  }
  const auto list = lists.find(name);
  if (list == lists.end()) throw std::logic_error("there is no list " + std::string(name));
  if (list->second.empty()) return std::nullopt;
  return filled_in(dice.pick(list->second), lists, dice);
}

}  // namespace

std::optional<std::string> filled_in(std::string_view text, const Lists& lists, Dice& dice) {
  std::string result;
  for (size_t at = 0; (at = text.find('{')) != text.npos;) {
    result += text.substr(0, at);
    text.remove_prefix(at);
    const std::vector<std::string_view> choices = take_choices(text);
    const auto chosen = choices.size() > 1 ? filled_in(dice.pick(choices), lists, dice)
                                           : item_of(choices[0], lists, dice);
    if (!chosen) return std::nullopt;
    result += *chosen;
  }
  return result.append(text);
}

}  // namespace ibconform::lab
