// Small operations on text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ibconform {

// Valid UTF-8 that cannot steer a terminal or break XML: control characters, direction overrides
// and invalid bytes become \xNN. Applying it twice changes nothing more.
std::string printable(std::string_view raw);

std::string_view trim(std::string_view text);
// Takes the first line, and its end of any kind, off `text`.
std::string_view take_line(std::string_view& text);
// Takes the first word, and the spaces after it, off `text`.
std::string_view take_word(std::string_view& text);
std::string lower_case(std::string_view text);

std::string with_backslashes(std::string_view text, std::string_view special);
// As a shell must be given it.
std::string shell_word(const std::string& word);

// A whole decimal or 0x-prefixed hexadecimal number; nothing if it is not one, or overflows.
std::optional<uint64_t> parse_number(std::string_view text);
// Hexadecimal, with or without 0x.
std::optional<uint64_t> parse_hex(std::string_view text);

// Shell-style matching that ignores letter case.
bool glob_matches(const std::string& pattern, const std::string& text);

// "1 port", "2 ports". Pass `plural` where adding an s is wrong.
std::string count_of(size_t count, std::string_view noun, std::string_view plural = {});

// The present time, as in 2026-01-31T23:59:59Z.
std::string utc_timestamp();

}  // namespace ibconform
