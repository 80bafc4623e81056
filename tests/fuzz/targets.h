// What can be fuzzed. A target may refuse its input as the program would, and nothing else.
#pragma once

#include <string_view>
#include <vector>

#include "harness/wire/types.h"

namespace ibconform::fuzz {

struct Target {
  std::string_view name;
  std::string_view seeds;  // A glob, from the root of the repository.
  void (*run)(ByteView input);
};

std::vector<Target> file_targets();
std::vector<Target> reply_targets();
std::vector<Target> routing_targets();

// Ends the process, which makes libFuzzer keep the input.
void require(bool holds, std::string_view rule);
// Text for a terminal holds no control character but the line feed.
void require_harmless(std::string_view text);

}  // namespace ibconform::fuzz
