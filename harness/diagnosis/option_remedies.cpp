#include <fmt/format.h>

#include "harness/diagnosis/remedies.h"

namespace ibconform {
namespace {

struct GuiltyOption {
  std::set<std::string> breaks;
  const char* name;
  bool sound_value;  // OpenSM's default.
  const char* harm;
  std::string_view only_symptom;
};

const std::vector<GuiltyOption>& guilty_options() {
  static const std::vector<GuiltyOption> all{
      {{"drill.pkeys", "drill.registrations", "drill.reports", "drill.restored", "drill.routes"},
       "keep_pkey_indexes",
       true,
       "OpenSM forgets the P_Keys of the ports, and refuses them paths and joins"},
      {{"drill.registrations"},
       "no_clients_rereg",
       false,
       "a new master asks no host to register again"},
      {{"drill.multicast"}, "disable_multicast", false, "OpenSM builds no multicast trees"},
      {{"drill.lids"},
       "reassign_lids",
       false,
       "every new master deals out the LIDs afresh",
       reassigned_symptom},
      {{"drill.lids"},
       "honor_guid2lid_file",
       false,
       "a standby that takes over goes by its own guid2lid file, however old that is",
       own_cache_symptom}};
  return all;
}

std::string advice_to_write(const std::vector<std::string>& lines, std::string_view harm) {
  return fmt::format("Write `{}` in every SM's opensm.conf, and restart the SMs. As it is, {}.",
                     fmt::join(lines, "` and `"), harm);
}

void blame_an_option(const SmOptions& sm, const std::string& check, Finding& finding) {
  for (const auto& [breaks, name, sound_value, harm, only_symptom] : guilty_options()) {
    if (!breaks.contains(check) || sm.is_on(name) == sound_value ||
        (!only_symptom.empty() && only_symptom != finding.symptom)) {
      continue;
    }
    finding.remedy =
        advice_to_write({fmt::format("{} {}", name, sound_value ? "TRUE" : "FALSE")}, harm);
    return;
  }
  static const std::set<std::string> want_a_sweep{"drill.hardware", "drill.master", "drill.ports",
                                                  "drill.restored", "drill.settles"};
  std::vector<std::string> lines;
  if (!sm.is_on("sweep_on_trap")) lines.emplace_back("sweep_on_trap TRUE");
  if (sm.number("sweep_interval") == 0) lines.emplace_back("sweep_interval 10");
  if (want_a_sweep.contains(check) && !lines.empty() && finding.symptom != second_master_symptom &&
      finding.symptom != hidden_key_symptom) {
    finding.remedy = advice_to_write(lines, "the master does not look for every change");
  }
}

}  // namespace

void blame_options(const SmOptions& sm, Breaches& breaches) {
  for (auto& [check, findings] : breaches) {
    for (Finding& finding : findings) blame_an_option(sm, check, finding);
  }
}

}  // namespace ibconform
