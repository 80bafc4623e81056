// Reading the user's files and writing ours. Every failure is a UsageError that names the file.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/errors.h"

namespace ibconform {

constexpr size_t mebibyte = size_t{1} << 20;

struct Line {
  size_t number;
  std::string_view text;  // Trimmed, and a view into the TextFile.
};

struct TextFile {
  std::string path;
  std::string content;

  // The lines that are neither blank nor start with #.
  std::vector<Line> lines() const;
  UsageError error_at(size_t line, std::string_view problem) const;
};

// Drops a UTF-8 byte-order mark, and refuses UTF-16 and anything longer than `max_bytes`.
// From then on the file is an input, which write_file will not replace.
TextFile read_text_file(const std::string& path, size_t max_bytes);
// The same for a file that this command may go on to replace.
TextFile peek_text_file(const std::string& path, size_t max_bytes);

// An input, byte for byte, for a program that does not pass over a byte-order mark.
TextFile read_exact_file(const std::string& path, size_t max_bytes);

// An input that may be compressed, and what read_text_file would have made of one that is not.
TextFile read_raw_file(const std::string& path, size_t max_bytes);
TextFile as_text_file(TextFile raw);

// Replaces the file by rename, so that a reader sees the old content or the new, whole.
// A symlink stays, and its target is replaced.
void write_file(const std::string& path, std::string_view content);

// Reserves the file for one output, and fails now, rather than after a long run, if write_file
// would. Flags that are declared as output() need no call.
void require_writable(const std::string& path);

// A file built into the program by ibconform_embed.
struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

}  // namespace ibconform
