// Lines, words and numbers, as OpenSM takes them from its files.
#pragma once

#include <cstdint>
#include <optional>

#include "harness/base/files.h"

namespace ibconform {

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

// Whether text follows a carriage return with no line feed between them.
bool has_bare_carriage_return(std::string_view text);

// Each line without its comment, but not trimmed. One that has more than `longest` bytes with its
// line feed comes in pieces, as it does out of OpenSM's buffer.
std::vector<Line> sm_lines(std::string_view content, size_t longest = SIZE_MAX);

// The parts of `text` between any of the separators, trimmed, and without the empty ones.
std::vector<std::string_view> parts_of(std::string_view text, std::string_view separators);

// As in C, so a leading zero means octal. Nothing unless all of the text is a number.
std::optional<uint64_t> sm_number(std::string_view text, int base = 0);
// The number that the text begins with, or else zero.
uint64_t leading_number(std::string_view text);

// Why OpenSM refuses a file.
struct FileFlaw {
  size_t line;
  std::string problem;  // It quotes nothing of the file.
};
// The problem, and any cause that an editor does not show.
std::string explained(const FileFlaw& flaw, const TextFile& file);

// Where a file names a GUID, or a range of them.
struct GuidMention {
  size_t line;
  uint64_t first;
  uint64_t last;
  uint64_t port_number = 0;  // In a list of switches' ports.
};

}  // namespace ibconform
