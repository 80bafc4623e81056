#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <exception>

#include "harness/base/file_roles.h"
#include "harness/base/text.h"
#include "tools/ibconform/cli/command.h"

namespace {

using ibconform::ExitStatus;

// Else the next file to be opened, which may be the MAD device, would receive what we print.
void hold_closed_standard_streams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
}

void complain(std::string_view problem) {
  std::fflush(stdout);
  for (const char* prefix = "ibconform: "; !problem.empty(); prefix = "  ") {
    const std::string_view line = ibconform::take_line(problem);
    std::fputs((prefix + ibconform::printable(line) + '\n').c_str(), stderr);
  }
}

ExitStatus run_command(int argc, char** argv) {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::string program = argv[0];
  if (program == "osmtest" || program.ends_with("/osmtest")) {
    arguments.insert(arguments.begin(), "osmtest");
  }
  try {
    return ibconform::dispatch(arguments);
  } catch (const ibconform::UsageError& error) {
    complain(error.what());
    return ExitStatus::bad_usage;
  } catch (const std::exception& error) {
    complain(error.what());
    return ExitStatus::could_not_test;
  }
}

}  // namespace

int main(int argc, char** argv) {
  hold_closed_standard_streams();
  ExitStatus status = run_command(argc, argv);
  for (const std::string& problem : ibconform::lost_outputs()) {
    complain(problem);
    status = ExitStatus::bad_usage;
  }
  return static_cast<int>(status);
}
