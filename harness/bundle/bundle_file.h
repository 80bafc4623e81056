// Bundles as files: JSON, gzipped or not. The format is in docs/reference/bundle.md.
#pragma once

#include "harness/base/files.h"
#include "harness/bundle/bundle.h"

namespace ibconform {

inline constexpr std::string_view bundle_format = "ibconform-bundle";
inline constexpr unsigned bundle_version = 1;
// Unpacked. It is ten times what 10,000 hosts take.
inline constexpr size_t max_bundle_bytes = 512 * mebibyte;

std::string bundle_json(const Bundle& bundle);
// Of all but the members that are only there for people. A plain file has no other.
uint32_t checksum_of(const Bundle& bundle);

// By how the file starts.
bool is_bundle(const TextFile& file);

// These throw UsageError. The file is as read_raw_file() gives it.
Bundle parse_bundle(TextFile file);
Bundle read_bundle(const std::string& path);
// For the fuzzer, which could not get past the checksum.
Bundle parse_unverified_bundle(const TextFile& json);

}  // namespace ibconform
