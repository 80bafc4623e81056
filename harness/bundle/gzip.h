// The gzip format, by zlib.
#pragma once

#include "harness/base/files.h"
#include "harness/wire/types.h"

namespace ibconform {

bool is_gzip(std::string_view content);
// With no name and no time in its header.
std::string gzipped(std::string_view content);
// Throws a UsageError if the file is damaged, cut short, or unpacks to more than `max_bytes`.
std::string gunzipped(const TextFile& file, size_t max_bytes);
// As much of the first `size` bytes as can be unpacked.
std::string gunzipped_start(std::string_view content, size_t size);

uint32_t crc32_with(uint32_t crc, ByteView more);

}  // namespace ibconform
