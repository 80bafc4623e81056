// One libFuzzer program for every target. IBCONFORM_FUZZ_TARGET picks one; without it, they are
// listed with their seeds.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "tests/fuzz/targets.h"

namespace ibconform::fuzz {
namespace {

Target chosen;

void choose() {
  std::vector<Target> targets = reply_targets();
  for (const Target& target : file_targets()) targets.push_back(target);
  for (const Target& target : routing_targets()) targets.push_back(target);
  const char* name = std::getenv("IBCONFORM_FUZZ_TARGET");
  for (const Target& target : targets) {
    if (name == nullptr) fmt::print("{} {}\n", target.name, target.seeds);
    if (name != nullptr && target.name == name) chosen = target;
  }
  if (name == nullptr) std::exit(0);
  if (chosen.run != nullptr) return;
  fmt::print(stderr, "there is no fuzz target named {}\n", name);
  std::exit(2);
}

}  // namespace

void require(bool holds, std::string_view rule) {
  if (holds) return;
  fmt::print(stderr, "broken: {}\n", rule);
  std::abort();
}

void require_harmless(std::string_view text) {
  const auto steers = [](unsigned char byte) {
    return (byte < ' ' && byte != '\n') || byte == 127;
  };
  if (std::ranges::any_of(text, steers)) require(false, fmt::format("control bytes in {}", text));
}

}  // namespace ibconform::fuzz

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  ibconform::fuzz::choose();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ibconform::fuzz::chosen.run({data, size});
  return 0;
}
