// The exit status of a command, and the last line that it prints.
#pragma once

#include "harness/results/report.h"

namespace ibconform {

struct Diff;

struct Conclusion {
  ExitStatus status;
  std::string word;   // PASSED, FAILED or COULD NOT TEST. A diff has words of its own.
  std::string lead;   // What the word rests on, such as a baseline.
  std::string found;  // What holds and what does not, in plain words.
  std::vector<std::string> caveats;
  std::string counts;

  // All that follows the word. A cause stands in for what was found, unless the run passed.
  std::string detail(const std::string& cause = {}) const;
};

Conclusion conclude(const Report& report);
Conclusion conclude(const Diff& diff, bool strict);

}  // namespace ibconform
