// The files that the usual tools write about a fabric, and our own. One that is given where it
// cannot be read is refused by its name, with the command that makes a file that can.
#pragma once

#include <string>

#include "harness/base/files.h"

namespace ibconform {

// What a command wanted in its place.
enum class Wanted { record, routes, results, deviations, osmtest_dat, bundle };

// For the name of one of our JSON formats.
Wanted wanted_as(std::string_view format);

// Lines that say how to make such a file.
std::string how_to_make(Wanted wanted);

// These throw a UsageError if the file is of their kind, and return if not.

// Compressed files and archives, which no reader takes.
void refuse_packed(const TextFile& file);
// Any file with a name. For a file that no reader has recognised.
void refuse_by_name(const TextFile& file, Wanted wanted);
// Our own JSON, whose "format" is `found`. The message starts with `place`.
void refuse_own_format(const std::string& place, std::string_view found, Wanted wanted);

}  // namespace ibconform
