#include "harness/configuration/words.h"

#include <algorithm>
#include <cstdlib>

#include "harness/base/text.h"

namespace ibconform {

bool has_bare_carriage_return(std::string_view text) {
  for (size_t at = 0; (at = text.find('\r', at)) != text.npos;) {
    at = text.find_first_not_of("\r \t", at);
    if (at != text.npos && text[at] != '\n') return true;
  }
  return false;
}

std::vector<Line> sm_lines(std::string_view content, size_t longest) {
  std::vector<Line> lines;
  for (size_t number = 1; !content.empty();) {
    std::string_view piece = content.substr(0, longest);
    piece = piece.substr(0, std::min(piece.find('\n'), piece.size()) + 1);
    content.remove_prefix(piece.size());
    lines.push_back({number, piece.substr(0, piece.find_first_of("#\n"))});
    if (piece.ends_with('\n')) ++number;
  }
  return lines;
}

std::vector<std::string_view> parts_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find_first_of(separators));
    if (!trim(part).empty()) parts.push_back(trim(part));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return parts;
}

std::optional<uint64_t> sm_number(std::string_view text, int base) {
  const std::string whole(text);
  char* end = nullptr;
  const uint64_t number = std::strtoull(whole.c_str(), &end, base);
  return *end == '\0' && !whole.empty() ? std::optional(number) : std::nullopt;
}

uint64_t leading_number(std::string_view text) {
  return std::strtoull(std::string(text).c_str(), nullptr, 0);
}

std::string explained(const FileFlaw& flaw, const TextFile& file) {
  if (flaw.line == 1 && file.content.starts_with(byte_order_mark)) {
    return flaw.problem +
           ". The file begins with a byte-order mark (BOM), which OpenSM takes for "
           "text: save it without one";
  }
  if (file.content.find('\r') == std::string::npos) return flaw.problem;
  return flaw.problem +
         ". The file has CRLF or CR line ends, which OpenSM takes for text: save it with LF";
}

}  // namespace ibconform
