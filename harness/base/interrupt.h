// Ctrl-C, SIGTERM and SIGHUP as a request to stop, so that writes can be undone first.
#pragma once

#include <functional>
#include <optional>

#include "harness/base/errors.h"

namespace ibconform {

class Interrupted : public CouldNotTest {
 public:
  Interrupted() : CouldNotTest("interrupted") {}
};

// Why the work could not be done, if so. An interrupt still throws.
std::optional<std::string> trouble_in(const std::function<void()>& work);

void catch_interrupts();
bool interrupted();

// Catches them too, but from now on only interrupt() makes interrupted() true.
void defer_interrupts();
bool signal_has_come();
void interrupt();

}  // namespace ibconform
