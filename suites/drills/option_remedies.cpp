#include "suites/drills/option_remedies.h"

#include <fmt/format.h>

#include <algorithm>

namespace ibconform::drills {
namespace {

using enum Invariant;

struct Culprit {
  std::vector<Invariant> breaks;
  const char* option;
  const char* sound_value;  // OpenSM's default.
  const char* harm;
  std::string_view only_symptom;
};

const std::vector<Culprit>& culprits() {
  static const std::vector<Culprit> all{
      {{pkeys, registrations, reports, restored, routes},
       "keep_pkey_indexes",
       "TRUE",
       "OpenSM forgets the P_Keys of the ports, and refuses them paths and joins"},
      {{registrations}, "no_clients_rereg", "FALSE", "a new master asks no host to register again"},
      {{multicast}, "disable_multicast", "FALSE", "OpenSM builds no multicast trees"},
      {{lids},
       "reassign_lids",
       "FALSE",
       "every new master deals out the LIDs afresh",
       reassigned_symptom},
      {{lids},
       "honor_guid2lid_file",
       "FALSE",
       "a standby that takes over goes by its own guid2lid file, however old that is",
       own_cache_symptom}};
  return all;
}

bool is_guilty(const Culprit& culprit, const SmOptions& settings) {
  return settings.is_on(culprit.option) != (std::string_view(culprit.sound_value) == "TRUE");
}

std::string remedy_of(const std::vector<std::string>& lines, std::string_view harm) {
  return fmt::format("Write `{}` in every SM's opensm.conf, and restart the SMs. As it is, {}.",
                     fmt::join(lines, "` and `"), harm);
}

std::vector<std::string> lines_for_sweeping(const SmOptions& settings) {
  std::vector<std::string> lines;
  if (!settings.is_on("sweep_on_trap")) lines.emplace_back("sweep_on_trap TRUE");
  if (settings.number("sweep_interval") == 0) lines.emplace_back("sweep_interval 10");
  return lines;
}

}  // namespace

void blame_options(const SmOptions& settings, Invariant invariant, Finding& finding) {
  for (const Culprit& culprit : culprits()) {
    if (std::ranges::count(culprit.breaks, invariant) == 0 || !is_guilty(culprit, settings) ||
        (!culprit.only_symptom.empty() && culprit.only_symptom != finding.symptom)) {
      continue;
    }
    finding.remedy =
        remedy_of({fmt::format("{} {}", culprit.option, culprit.sound_value)}, culprit.harm);
    return;
  }
  const std::vector<std::string> lines = lines_for_sweeping(settings);
  const bool wants_a_sweep =
      std::ranges::count(std::array{hardware, master, ports, restored, settles}, invariant) > 0;
  if (wants_a_sweep && !lines.empty() && finding.symptom != second_master_symptom &&
      finding.symptom != hidden_key_symptom) {
    finding.remedy = remedy_of(lines, "the master does not look for every change");
  }
}

}  // namespace ibconform::drills
