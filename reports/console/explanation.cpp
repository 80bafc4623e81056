#include <fmt/format.h>
#include <fnmatch.h>

#include <utility>

#include "harness/base/screen.h"
#include "harness/diagnosis/advice.h"
#include "harness/results/circumstance.h"
#include "harness/results/nvidia_profile.h"
#include "harness/results/report.h"
#include "reports/console/console.h"

namespace ibconform {
namespace {

std::string meaning_of(Basis basis) {
  switch (basis) {
    case Basis::compliance: return "The specification says so, and a breach is a failure.";
    case Basis::consistency:
      return "The SA must agree with itself, the hardware and the record. A breach is a failure, "
             "unless it is something that an operator may have chosen.";
    case Basis::convention:
      return "OpenSM does so and another SM might not. A breach is a warning.";
    case Basis::advice: break;
  }
  return "It makes a fabric work well, but you may have ruled it out. A breach is a warning.";
}

// The check's own, then those for single kinds of finding.
std::vector<std::string> remedies_of(const std::string& check) {
  std::vector<std::string> remedies = {std::string(advice_for(check).remedy)};
  for (const Advice& row : advice_table()) {
    std::string kind = row.symptoms;
    if (row.remedy.empty() || kind == "*" || std::string_view(row.checks) == "*" ||
        fnmatch(row.checks, check.c_str(), 0) != 0)
      continue;
    std::erase(kind, '*');
    if (row.nuance != Nuance::none) kind += fmt::format(": {}", nuance_names.at(raw(row.nuance)));
    remedies.push_back(fmt::format("For \"{}\": {}", kind, row.remedy));
  }
  return remedies;
}

std::string description_of(const Deviation& deviation) {
  std::string text = deviation.summary + (deviation.summary.ends_with('.') ? "" : ".");
  if (!deviation.variants.empty())
    text += fmt::format(" Cases: {}.", fmt::join(deviation.variants, ", "));
  for (const Circumstance circumstance : deviation.only_when)
    text += fmt::format(" Only when {}.", meaning_of(circumstance));
  if (!deviation.objects.empty())
    text += fmt::format(" Only for {}.", fmt::join(deviation.objects.names(), ", "));
  if (!deviation.until.empty()) text += fmt::format(" Until {}.", deviation.until);
  return fmt::format("{} Symptom: \"{}\". Evidence: {}", text, deviation.symptom,
                     deviation.evidence);
}

}  // namespace

std::string explanation_of(const CaseResult& subject, const std::vector<Deviation>& deviations) {
  const Check& check = subject.check;
  std::string text = subject.name() + "\n\n";
  const auto part = [&](std::string_view name, std::string_view words) {
    const std::string label = fmt::format("{:<18}", name);
    text += wrapped(label, words, label.size());
  };
  part("Rule", rule_of(check) + '.');
  part("Basis", to_text(check.basis) + ". " + meaning_of(check.basis));
  part("Why it matters", advice_for(check.id).why);
  std::string_view name = "Remedy";
  for (const std::string& remedy : remedies_of(check.id)) part(std::exchange(name, ""), remedy);
  name = "Known deviations";
  for (const Deviation& deviation : deviations) {
    if (subject.variant.empty() ? deviation.check == check.id : deviation.applies_to(subject))
      part(std::exchange(name, ""), description_of(deviation));
  }
  if (!name.empty()) part(name, "None.");
  for (const VendorBehaviour& behaviour : nvidias_behaviours()) {
    if (std::ranges::count(behaviour.checks, check.id) > 0) part("NVIDIA's SM", behaviour.text());
  }
  return text + fmt::format("{:<18}{}\n", "Show it again", command_to_repeat(subject));
}

}  // namespace ibconform
