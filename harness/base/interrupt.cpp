#include "harness/base/interrupt.h"

#include <csignal>

namespace ibconform {
namespace {

volatile std::sig_atomic_t stop_requested = 0;

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_requested = 1; };
  action.sa_flags = SA_RESTART;
  // SIGPIPE too: `ibconform run --writes | head` must not die between a join and its leave.
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) sigaction(number, &action, nullptr);
}

bool interrupted() { return stop_requested != 0; }

}  // namespace ibconform
