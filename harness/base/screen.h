// Fitting text to a screen. A width counts bytes, which is never less than the columns they take.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ibconform {

constexpr size_t screen_width = 100;
// Of 40, the rest are for what a command says on standard error as it starts.
constexpr size_t screen_lines = 34;

// At most `most` bytes, cut after a word and ending in "..." if some were left out.
std::string shortened(std::string_view text, size_t most);

// "0x0010, 0x0020, 0x0030 and 30 more" for each list of more than four numbers.
std::string with_short_lists(std::string_view text);

// Lines that each end in a newline: the first starts with `label`, and the others with `indent`
// spaces. A name in quotes, a GUID in brackets and a command in backticks stay on one line.
std::string wrapped(std::string_view label, std::string_view text, size_t indent);

size_t count_lines(std::string_view text);

}  // namespace ibconform
