#include "harness/base/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace ibconform {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_terminal(int descriptor) { return isatty(descriptor) && environment("TERM") != "dumb"; }

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

bool colour_wanted() { return is_terminal(STDOUT_FILENO) && environment("NO_COLOR").empty(); }

std::string painted(std::string_view text, Colour colour) {
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

ProgressLine::ProgressLine() : enabled_(is_terminal(STDERR_FILENO)) {}

// fputs does not throw, as fmt::print would once the terminal is gone and writes still need
// undoing.
void ProgressLine::show(std::string_view text) {
  if (!enabled_) return;
  std::fputs((erase_line + std::string(text.substr(0, terminal_width() - 1))).c_str(), stderr);
  shown_ = true;
}

void ProgressLine::clear() {
  if (shown_) std::fputs(erase_line, stderr);
  shown_ = false;
}

}  // namespace ibconform
