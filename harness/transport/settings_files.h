// The files that say how to connect: ibdiag.conf and key files. No error quotes a key.
#pragma once

#include <cstdint>
#include <optional>

#include "harness/base/files.h"

namespace ibconform {

struct DiagConfig {
  std::string device;
  std::optional<unsigned> port;
  std::optional<unsigned> timeout_ms;
  std::optional<uint64_t> sa_key;
  std::optional<uint64_t> m_key;
};

DiagConfig parse_diag_config(const TextFile& file);
// An empty path means the system's file, which may be absent.
DiagConfig read_diag_config(const std::string& path);

// Decimal, or hexadecimal after 0x. Nothing for a leading zero, which other tools take for octal.
std::optional<uint64_t> parse_key(std::string_view text);
uint64_t parse_key_file(const TextFile& file);

}  // namespace ibconform
