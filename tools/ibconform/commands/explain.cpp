// `ibconform explain`: a check's rule, why it matters, and what to do. It needs no fabric.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "harness/base/edit_distance.h"
#include "harness/base/screen.h"
#include "harness/base/text.h"
#include "harness/results/catalogue.h"
#include "harness/results/nvidia_profile.h"
#include "harness/results/report.h"
#include "reports/console/console.h"
#include "tools/ibconform/cli/command.h"
#include "tools/ibconform/cli/deviation_flags.h"

namespace ibconform {
namespace {

UsageError no_such_check(const std::string& wanted) {
  std::vector<std::string> ids;
  std::ranges::transform(catalogue(), std::back_inserter(ids), &Check::id);
  const std::vector<std::string> near = similar_names(wanted, ids);
  return UsageError(
      fmt::format("there is no check {}; {}", printable(wanted),
                  near.empty() ? "see ibconform list" : "did you mean " + list_of(near, 8) + '?'));
}

CaseResult case_named(const std::string& name) {
  const std::string wanted = lower_case(trim(name));
  const std::string id = wanted.substr(0, wanted.find('/'));
  const Check* check = find_check(id);
  if (!check) throw no_such_check(id);
  for (const CaseResult& each : every_case()) {
    if (lower_case(each.name()) == wanted) return each;
  }
  // A drill, a scenario or a partition can give any check a variant.
  return {.check = *check};
}

ExitStatus explain_nvidias_sm() {
  fmt::print(
      "No deviation of upstream's OpenSM is assumed of NVIDIA's SM. Checks allow for this:\n\n");
  for (const VendorBehaviour& behaviour : nvidias_behaviours())
    fmt::print("{}", wrapped("- ", behaviour.text(), 2));
  return ExitStatus::clean;
}

Action declare_explain(Flags& flags) {
  const auto name = std::make_shared<std::string>();
  const auto deviations = std::make_shared<DeviationFlags>();
  flags.add("check", *name, "A check or a case, as a report or `list` names it; or nvidia")
      .value_name("CHECK")
      .required();
  deviations->declare(flags);
  return [name, deviations] {
    deviations->read_inputs();
    if (lower_case(trim(*name)) == any_of_nvidias.name()) return explain_nvidias_sm();
    const CaseResult subject = case_named(*name);
    std::fputs(explanation_of(subject, deviations->for_sm("").entries).c_str(), stdout);
    return ExitStatus::clean;
  };
}

const CommandRegistration explain_command(
    {"explain", "Give a check's rule, why it matters, what to do, and its known deviations",
     "  ibconform explain fabric.ipoib.rate\n"
     "  ibconform explain path.component.honoured/TClass",
     declare_explain, Job::look_up});

}  // namespace
}  // namespace ibconform
