#include "harness/runner/patience.h"

#include <algorithm>

namespace ibconform {
namespace {

// An event that comes again earns back its full time, unless it keeps failing to.
constexpr unsigned most_full_waits_in_vain = 3;
constexpr Milliseconds first_pause{20};
constexpr Milliseconds longest_pause{500};

}  // namespace

Milliseconds Patience::allowed() const {
  if (!missed_last_ && misses_ < most_full_waits_in_vain) return full_;
  return std::clamp(4 * slowest_, full_ / 20, full_);
}

void Patience::came_after(Clock::duration delay) {
  slowest_ = std::max(slowest_, std::chrono::ceil<Milliseconds>(delay));
  missed_last_ = false;
}

void Patience::stayed_away() {
  if (!missed_last_) ++misses_;
  missed_last_ = true;
}

bool Patience::poll(World& world, const std::function<bool()>& has_come,
                    std::optional<Clock::time_point> since) {
  const Clock::time_point first_look = world.now();
  const Clock::time_point start = since.value_or(first_look);
  const Clock::time_point deadline = start + allowed();
  for (Milliseconds pause = first_pause;; pause = std::min(2 * pause, longest_pause)) {
    const Clock::time_point look = world.now();
    if (has_come()) {
      came_after(look - std::clamp(start, first_look, look));
      return true;
    }
    if (look >= deadline) break;
    world.sleep_until(std::min(world.now() + pause, deadline));
  }
  stayed_away();
  return false;
}

}  // namespace ibconform
