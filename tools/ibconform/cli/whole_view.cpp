#include "tools/ibconform/cli/whole_view.h"

#include <algorithm>
#include <array>

#include "harness/base/text.h"
#include "harness/results/policy.h"

namespace ibconform {

void add_whole_view(Fabric& at_the_sm, const RunOptions& options, Verdict least, Results& results) {
  constexpr std::array of_partitions = {"fabric.capacity.*", "fabric.ipoib.*",
                                        "fabric.partitions.*", "fabric.qos.*"};
  RunOptions again{.seed = options.seed, .deviations = options.deviations};
  for (const CaseResult& result : results.cases) {
    const auto names_it = [&](const char* glob) { return glob_matches(glob, result.check.id); };
    if (std::ranges::any_of(of_partitions, names_it)) again.filters.push_back(result.name());
  }
  if (again.filters.empty()) return;
  adopt_worse(Run(at_the_sm, again).check().cases, least, results);
}

}  // namespace ibconform
