#include "tools/lab/sm/timers.h"

#include <algorithm>

namespace ibconform::lab {
namespace {

// A standby gives up at the second poll after its last retry.
uint64_t polls_in_vain(const SmOptions& settings) {
  return settings.number("polling_retry_number") + 2;
}

}  // namespace

double seconds_to_notice(const SmOptions& settings) {
  return static_cast<double>(polls_in_vain(settings) * settings.number("sminfo_polling_timeout")) /
         1000;
}

SmOptions with_quick_timers(SmOptions settings, size_t nodes) {
  // A larger fabric keeps its master busy for longer.
  const uint64_t silence = 600 + nodes * 5 / 4;
  const uint64_t polls = std::min<uint64_t>(polls_in_vain(settings), 5);
  settings["sminfo_polling_timeout"] =
      std::to_string(std::min(settings.number("sminfo_polling_timeout"), silence / polls));
  settings["polling_retry_number"] = std::to_string(polls - 2);
  // Heavy sweeps at every second would leave the SM no rest.
  const uint64_t most =
      settings.is_on("force_heavy_sweep") ? SmOptions().number("sweep_interval") : 1;
  settings["sweep_interval"] = std::to_string(std::min(settings.number("sweep_interval"), most));
  return settings;
}

}  // namespace ibconform::lab
