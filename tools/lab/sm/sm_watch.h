// Tells an SM's phase from the fabric. An SM that computes routes, or waits for a core, is as quiet
// as one at rest. So it must be idle: no SMP in flight, and every thread asleep. Only then is it
// asked for its SMInfo, and its SA for a path.
#pragma once

#include "tools/lab/network/mad_server.h"

namespace ibconform::lab {

// A master is `up` from when it has come to rest after a sweep, until it begins the next.
enum class SmPhase { stopped, dead, discovering, standby, sweeping, up };

std::string to_text(SmPhase phase);

// Only facts() is thread-safe.
class SmWatch {
 public:
  SmWatch(MadServer& server, PortAddress port) : server_(server), port_(port) {}

  void expect_new_program();
  SmFacts facts() const { return server_.facts_of_sm(port_); }
  // Of an SM that runs as this process, or under it.
  SmPhase phase(pid_t launched);

  // Whether phase() has last found it idle, and for how long it has done nothing.
  bool is_idle() const { return is_idle_; }
  Clock::duration idle_time() const { return last_idle_ - first_idle_; }
  // Why it is not up, as in "its SA does not answer".
  std::string doing() const;

 private:
  bool is_still(pid_t launched);
  void note_idleness(bool is_idle, const SmFacts& now);
  // Returns whether it has answered, or has gone back to sleep without that.
  bool ask(pid_t launched, const SmFacts& when_idle);
  void fend_off_queries(const SmFacts& now);

  MadServer& server_;
  PortAddress port_;
  bool is_idle_ = false;
  Clock::time_point first_idle_;
  Clock::time_point last_idle_;
  Clock::time_point next_question_;
  uint64_t progress_ = 0;  // When it was first found idle.
  uint64_t queries_ = 0;
  std::optional<Clock::time_point> next_pause_;
};

}  // namespace ibconform::lab
