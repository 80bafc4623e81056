#include "harness/base/screen.h"

#include <fmt/core.h>

#include <algorithm>

namespace ibconform {
namespace {

// Takes a word off the front, or several that belong together, and the spaces after.
std::string_view take_phrase(std::string_view& text) {
  constexpr size_t longest = 76;
  constexpr std::string_view opening = "\"`(";
  constexpr std::string_view closing = "\"`)";
  size_t end = 0;
  if (const size_t kind = opening.find(text.front()); kind != std::string_view::npos) {
    const size_t close = text.substr(0, longest).find(closing[kind], 1);
    if (close != std::string_view::npos) end = close;
  }
  const std::string_view phrase = text.substr(0, text.find(' ', end));
  text.remove_prefix(std::min(text.find_first_not_of(' ', phrase.size()), text.size()));
  return phrase;
}

// Of "0x0010" or "0x0010 (1 of 7)" at the front; zero if there is no such thing.
size_t length_of_number(std::string_view text) {
  if (!text.starts_with("0x")) return 0;
  const size_t end = std::min(text.find_first_not_of("0123456789abcdef", 2), text.size());
  const size_t close = text.substr(end).starts_with(" (") ? text.find(')', end) : text.npos;
  return close == text.npos ? end : close + 1;
}

}  // namespace

std::string shortened(std::string_view text, size_t most) {
  constexpr std::string_view dots = " ...";
  if (text.size() <= most) return std::string(text);
  const size_t room = most - std::min(most, dots.size());
  size_t end = text.rfind(' ', room);
  if (end == text.npos || end < room / 2) end = room;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80U) --end;  // In UTF-8.
  return fmt::format("{}{}", text.substr(0, end), dots);
}

std::string with_short_lists(std::string_view text) {
  constexpr size_t kept = 3;
  std::string all;
  while (!text.empty()) {
    std::vector<size_t> ends;
    for (size_t at = 0; const size_t length = length_of_number(text.substr(at)); at += 2) {
      ends.push_back(at += length);
      if (!text.substr(at).starts_with(", ")) break;
    }
    const size_t taken = ends.empty() ? 1 : ends.back();
    if (ends.size() > kept + 1) {
      all += fmt::format("{} and {} more", text.substr(0, ends[kept - 1]), ends.size() - kept);
    } else {
      all += text.substr(0, taken);
    }
    text.remove_prefix(taken);
  }
  return all;
}

std::string wrapped(std::string_view label, std::string_view text, size_t indent) {
  std::string lines(label);
  size_t column = indent;
  while (!text.empty()) {
    const std::string_view phrase = take_phrase(text);
    if (column > indent && column + 1 + phrase.size() > screen_width) {
      lines += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (column > indent) {
      lines += ' ';
      ++column;
    }
    lines += phrase;
    column += phrase.size();
  }
  return lines + '\n';
}

size_t count_lines(std::string_view text) { return std::ranges::count(text, '\n'); }

}  // namespace ibconform
