#include "harness/base/interrupt.h"

#include <csignal>

namespace ibconform {
namespace {

volatile std::sig_atomic_t stop_requested = 0;
bool signals_wait = false;
bool must_stop = false;

}  // namespace

std::optional<std::string> trouble_in(const std::function<void()>& work) {
  try {
    work();
  } catch (const Interrupted&) {
    throw;
  } catch (const CouldNotTest& error) {
    return error.what();
  }
  return std::nullopt;
}

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_requested = 1; };
  action.sa_flags = SA_RESTART;
  // SIGPIPE too: `ibconform run --writes | head` must not die between a join and its leave.
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) sigaction(number, &action, nullptr);
}

bool interrupted() { return must_stop || (signal_has_come() && !signals_wait); }

void defer_interrupts() {
  signals_wait = true;
  catch_interrupts();
}

bool signal_has_come() { return stop_requested != 0; }
void interrupt() { must_stop = true; }

}  // namespace ibconform
