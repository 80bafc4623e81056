// A drill: steps to act out on a lab. docs/guides/drills.md describes the file.
#pragma once

#include "harness/base/files.h"

namespace ibconform::lab {

enum class Verb {
  kill,
  stop,
  start,
  restart,
  upgrade,
  downgrade,
  hand_over,
  stall,
  deafen,
  cut,
  mend,
  flap,
  swap,
  power_off,
  power_on,
  reboot,
  replace,
  leave,
  ignore,
  refuse,
  split,
  join,
  add_partitions,
  remove_partitions,
  set,
  fault,
  wait,
  undo,
  random,
};

enum class Operand { none, sm, cable, node, smp, count, option, fault };

struct Act {
  Verb verb;
  std::vector<std::string> operands;
  bool cold = false;  // The SM starts without its caches.

  Operand kind() const;
};

// The fabric is given no time to settle between the acts of one step.
struct Step {
  std::vector<Act> acts;
  size_t line = 0;

  bool has(Verb verb) const;
  // Both are without keys, and safe to print. The second is as in the file, with any quotes.
  std::string text() const;
  std::string line_text() const;
};

struct Drill {
  std::string name;
  std::string path;
  std::string about;
  bool with_standby = false;
  bool from_old = false;  // It begins under the SM that runs today.
  std::vector<Step> steps;

  UsageError error_at(const Step& step, std::string_view problem) const;
};

constexpr size_t most_steps = 1000;

// These throw UsageError.
Step parse_step(std::string_view text);
Drill parse_drill(const TextFile& file);
std::string file_text(const Drill& drill);

// In order of name.
std::vector<TextFile> built_in_drills();
// Each pattern is a glob on the names of the built-in drills, or else on files.
std::vector<Drill> drills_named(const std::vector<std::string>& patterns);

}  // namespace ibconform::lab
