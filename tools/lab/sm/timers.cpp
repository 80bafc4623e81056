#include "tools/lab/sm/timers.h"

#include <algorithm>

namespace ibconform::lab {
namespace {

constexpr uint64_t usual_sweep_seconds = 10;

uint64_t poll_milliseconds(const SmSettings& settings) {
  return number_in(settings, "sminfo_polling_timeout", 10'000);
}

// A standby gives up at the second poll after its last retry.
uint64_t polls_in_vain(const SmSettings& settings) {
  return number_in(settings, "polling_retry_number", 4) + 2;
}

}  // namespace

uint64_t seconds_between_sweeps(const SmSettings& settings) {
  return number_in(settings, "sweep_interval", usual_sweep_seconds);
}

bool sweeps_on_traps(const SmSettings& settings) {
  return !settings.contains("sweep_on_trap") || settings.at("sweep_on_trap") == "TRUE";
}

double seconds_to_notice(const SmSettings& settings) {
  return static_cast<double>(polls_in_vain(settings) * poll_milliseconds(settings)) / 1000;
}

SmSettings with_quick_timers(SmSettings settings, size_t nodes) {
  // A larger fabric keeps its master busy for longer.
  const uint64_t silence = 600 + nodes * 5 / 4;
  const uint64_t polls = std::min<uint64_t>(polls_in_vain(settings), 5);
  settings["sminfo_polling_timeout"] =
      std::to_string(std::min(poll_milliseconds(settings), silence / polls));
  settings["polling_retry_number"] = std::to_string(polls - 2);
  // Heavy sweeps at every second would leave the SM no rest.
  const bool heavy =
      settings.contains("force_heavy_sweep") && settings.at("force_heavy_sweep") == "TRUE";
  settings["sweep_interval"] =
      std::to_string(std::min(seconds_between_sweeps(settings), heavy ? usual_sweep_seconds : 1));
  return settings;
}

}  // namespace ibconform::lab
