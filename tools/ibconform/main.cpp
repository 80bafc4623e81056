#include <fmt/core.h>

#include <exception>
#include <sstream>

#include "harness/base/text.h"
#include "tools/ibconform/command.h"

namespace {

int end_with(const std::exception& error, ibconform::ExitStatus status) {
  std::fflush(stdout);
  std::istringstream message(error.what());
  const char* prefix = "ibconform: ";
  for (std::string line; std::getline(message, line); prefix = "  ") {
    fmt::print(stderr, "{}{}\n", prefix, ibconform::printable(line));
  }
  return static_cast<int>(status);
}

}  // namespace

int main(int argc, char** argv) {
  using ibconform::ExitStatus;
  try {
    return static_cast<int>(ibconform::dispatch(argc, argv));
  } catch (const ibconform::UsageError& error) {
    return end_with(error, ExitStatus::bad_usage);
  } catch (const std::exception& error) {
    return end_with(error, ExitStatus::could_not_test);
  }
}
