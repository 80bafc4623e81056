// Ctrl-C, SIGTERM and SIGHUP as a request to stop, so that writes can be undone first.
#pragma once

#include "harness/base/errors.h"

namespace ibconform {

class Interrupted : public CouldNotTest {
 public:
  Interrupted() : CouldNotTest("interrupted") {}
};

void catch_interrupts();
bool interrupted();

}  // namespace ibconform
