// Colour and a progress line, where a person is watching.
#pragma once

#include <string>

namespace ibconform {

enum class Colour { bold = 1, faint = 2, red = 31, green = 32, yellow = 33, magenta = 35 };

// True if standard output is a terminal and NO_COLOR is not set.
bool colour_wanted();
std::string painted(std::string_view text, Colour colour);

// One line on standard error that is rewritten in place. Silent unless that is a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void show(std::string_view text);
  void clear();

 private:
  bool enabled_;
  bool shown_ = false;
};

}  // namespace ibconform
