// The ways a command can end, and the exceptions that lead to them.
#pragma once

#include <stdexcept>

namespace ibconform {

enum class ExitStatus { clean = 0, findings = 1, bad_usage = 2, could_not_test = 3 };

// A bad command line or input file. The message names the flag, or the file and line.
class UsageError : public std::runtime_error {
  using runtime_error::runtime_error;
};

// The fabric could not be asked, or its answer says nothing either way.
class CouldNotTest : public std::runtime_error {
  using runtime_error::runtime_error;
};

}  // namespace ibconform
