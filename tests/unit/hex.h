#pragma once

#include <string>

#include "harness/wire/types.h"

namespace ibconform {

// Spaces are for the reader.
inline Bytes from_hex(std::string text) {
  std::erase(text, ' ');
  Bytes bytes;
  for (size_t at = 0; at < text.size(); at += 2)
    bytes.push_back(std::stoul(text.substr(at, 2), nullptr, 16));
  return bytes;
}

}  // namespace ibconform
