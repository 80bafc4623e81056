#include "harness/watch/timeline.h"

#include <fmt/chrono.h>

#include <algorithm>

namespace ibconform {

std::string Timeline::utc_at(double at) const {
  using Seconds = std::chrono::duration<double>;
  const auto tenths = static_cast<int64_t>((Seconds(started.time_since_epoch()).count() + at) * 10);
  return fmt::format("{:%FT%T}.{}Z", fmt::gmtime(std::time_t{tenths / 10}), tenths % 10);
}

size_t Timeline::losses_of(Watched kind) const {
  return std::ranges::count_if(absences, [&](const Absence& absence) {
    return absence.kind == kind && absence.fate == Absence::Fate::lost;
  });
}

std::string to_text(Watched kind) {
  return std::array{"nodes", "groups", "memberships", "services", "subscriptions", "pkeys"}.at(
      raw(kind));
}

std::string to_text(Absence::Fate fate) {
  return std::array{"lost", "with_its_port", "on_demand", "short_lived", "left", "expired"}.at(
      raw(fate));
}

std::string describe(const Timeline& timeline, const Outage& outage) {
  std::string text =
      fmt::format("{:.1f} s, from {}", outage.seconds, timeline.utc_at(outage.start));
  if (!outage.ended) text += ", and not over at the end";
  if (outage.own_port_down > 0) {
    text += fmt::format("; this host's port was down for {:.1f} s of it", outage.own_port_down);
  }
  return text;
}

}  // namespace ibconform
