#include "tools/lab/sm/sm_watch.h"

#include <thread>
#include <utility>

#include "tools/lab/network/port_info.h"

namespace ibconform::lab {

std::string to_text(SmPhase phase) {
  constexpr std::array names = {"stopped", "dead", "discovering", "standby", "master, in a sweep",
                                "master"};
  return names.at(static_cast<size_t>(phase));
}

void SmWatch::expect_new_program() {
  server_.with_layer([&](MadLayer& layer) { layer.expect_sm(port_); });
  note_idleness(false, facts());
}

bool SmWatch::is_still(pid_t launched) {
  const std::optional<uint64_t> before = server_.activity_of_quiet_sm(port_);
  return before && is_asleep(launched) && server_.activity_of_quiet_sm(port_) == before;
}

void SmWatch::note_idleness(bool is_idle, const SmFacts& now) {
  is_idle_ = is_idle;
  if (std::exchange(progress_, now.progress) != now.progress) {
    first_idle_ = last_idle_ = next_question_ = {};
  }
  if (!is_idle) return;
  last_idle_ = Clock::now();
  if (first_idle_ == Clock::time_point{}) first_idle_ = last_idle_;
  next_pause_.reset();
}

bool SmWatch::ask(pid_t launched, const SmFacts& when_idle) {
  constexpr auto between_questions = std::chrono::milliseconds(250);
  if (Clock::now() < next_question_) return true;
  bool is_asked = false;
  server_.with_layer([&](MadLayer& layer) {
    is_asked = layer.facts_of_sm(port_).activity == when_idle.activity;
    if (is_asked) layer.question_sm(port_);
  });
  for (const auto limit = Clock::now() + between_questions; is_asked && Clock::now() < limit;) {
    std::this_thread::sleep_for(std::chrono::microseconds(300));
    const SmFacts now = facts();
    if (now.has_rested || now.progress != when_idle.progress) return now.has_rested;
    if (!is_still(launched)) continue;
    if (!facts().has_rested) next_question_ = limit;
    return true;
  }
  return false;
}

// Programs can keep an SA so busy that the SM is never seen idle.
void SmWatch::fend_off_queries(const SmFacts& now) {
  constexpr auto before_first = std::chrono::milliseconds(30);
  constexpr auto longest = std::chrono::milliseconds(200);
  if (std::exchange(queries_, now.queries) == now.queries) return;
  if (!next_pause_) next_pause_ = Clock::now() + before_first;
  if (Clock::now() < *next_pause_) return;
  server_.with_layer([&](MadLayer& layer) { layer.hold_queries(port_, longest); });
  next_pause_ = Clock::now() + 2 * longest;
}

SmPhase SmWatch::phase(pid_t launched) {
  const SmFacts before = facts();
  note_idleness(before.has_rested || is_still(launched), before);
  if (is_idle_ && !before.has_rested) is_idle_ = ask(launched, before);
  if (!is_idle_ && server_.activity_of_quiet_sm(port_)) fend_off_queries(before);
  const SmFacts now = facts();
  is_idle_ = is_idle_ && now.sweeps == before.sweeps;
  if (now.role == SmFacts::Role::standby) return SmPhase::standby;
  if (now.role == SmFacts::Role::discovering) return SmPhase::discovering;
  return now.has_rested && !now.has_lost_set ? SmPhase::up : SmPhase::sweeping;
}

std::string SmWatch::doing() const {
  const SmFacts now = facts();
  if (now.process == 0) return "it has not opened its port";
  if (!is_idle_) return "it is still busy, or has been stopped";
  if (!now.has_shown_role) return "it does not answer for its SMInfo";
  if (now.role == SmFacts::Role::discovering) return "it is neither master nor standby";
  if (now.role == SmFacts::Role::standby) return "it is standby";
  if (now.has_lost_set) return "it has given up on a port or a table that it was to set";
  if (server_.status(port_).state != port_active) return "it has not made its own port Active";
  return now.has_rested ? "it is master" : "its SA does not answer";
}

}  // namespace ibconform::lab
