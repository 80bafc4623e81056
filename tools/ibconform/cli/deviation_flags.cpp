#include "tools/ibconform/cli/deviation_flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/results/catalogue.h"
#include "harness/results/deviation_lists.h"
#include "harness/runner/drill_run.h"
#include "tools/lab/drills/drill.h"
#include "tools/lab/model/scenarios.h"

namespace ibconform {
namespace {

std::vector<CaseResult> list_every_case() {
  std::vector<CaseResult> cases;
  for (const CatalogueEntry& entry : catalogue_entries()) {
    std::ranges::move(cases_of(entry), std::back_inserter(cases));
  }
  for (const auto& files : {lab::built_in_drills(), lab::drills_of_scenarios()}) {
    for (const TextFile& drill : files) {
      for (const Check& check : drill_checks()) cases.push_back({check, drill.path});
    }
  }
  return cases;
}

void add_entry_of_site(Deviation entry, KnownDeviations& known) {
  const std::string name = fmt::format("The entry for {} in {}", entry.check, entry.source);
  if (!entry.until.empty() && utc_timestamp().substr(0, entry.until.size()) > entry.until) {
    known.notes.push_back(fmt::format("{} ended on {}.", name, entry.until));
    return;
  }
  if (entry.has_untested_condition && entry.objects.empty()) {
    known.notes.push_back(
        name + R"( applies everywhere, as its "only_when" is prose. Limit it with "objects".)");
  }
  known.entries.push_back(std::move(entry));
}

}  // namespace

const std::vector<CaseResult>& every_case() {
  static const std::vector<CaseResult> cases = list_every_case();
  return cases;
}

void KnownDeviations::describe_in(Results& results) const {
  results.facts.sm_profile = sm.name();
  results.notes.insert(results.notes.end(), notes.begin(), notes.end());
  if (sm.is_vendors)
    results.notes.emplace_back(
        "No deviation of upstream's OpenSM is assumed of NVIDIA's. `ibconform explain nvidia` says "
        "what is, and `--sm opensm-3.3.24` shows which findings the two share.");
  if (!assumed) return;
  results.notes.push_back(fmt::format(
      "The known deviations of {} were assumed, as the SA does not say which SM it is. Name "
      "yours with --sm.",
      sm.name()));
}

void DeviationFlags::declare(Flags& flags) {
  flags.add("--sm", profile_, "Whose known deviations apply: opensm-VERSION, nvidia or none")
      .value_name("PROFILE");
  flags.add("--deviations", paths_, "Add a list of known deviations; may be repeated")
      .value_name("FILE");
}

void DeviationFlags::read_inputs() {
  for (const std::string& path : paths_) files_.push_back(read_text_file(path, 4 * mebibyte));
}

std::vector<std::string> DeviationFlags::as_arguments() const {
  std::vector<std::string> words;
  if (!profile_.empty()) words = {"--sm", profile_};
  for (const std::string& path : paths_) words.insert(words.end(), {"--deviations", path});
  return words;
}

KnownDeviations DeviationFlags::for_sm(const std::string& banner,
                                       const std::string& scenario) const {
  if (!profile_.empty()) return of(parse_sm_profile(profile_), scenario);
  KnownDeviations known = of(banner.empty() ? assumed_sm : profile_of_banner(banner), scenario);
  known.assumed = banner.empty();
  return known;
}

KnownDeviations DeviationFlags::for_nvidias_sa(const KnownDeviations& so_far) const {
  return !profile_.empty() || so_far.sm.is_vendors ? so_far : of(any_of_nvidias, "");
}

KnownDeviations DeviationFlags::of(const SmProfile& sm, const std::string& scenario) const {
  KnownDeviations known{.sm = sm};
  known.entries = built_in_deviations(every_case(), {known.sm, scenario});
  for (const TextFile& file : files_) {
    for (Deviation& entry : parse_deviations(file, catalogue(), {known.sm, scenario}))
      add_entry_of_site(std::move(entry), known);
  }
  return known;
}

}  // namespace ibconform
