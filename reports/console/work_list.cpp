// The jobs that a cabling plan asks for, as a list to take to the racks.
#include <fmt/core.h>

#include "harness/base/text.h"
#include "reports/console/console.h"

namespace ibconform {

bool is_on_the_work_list(const CaseResult& result) {
  return result.verdict == Verdict::fail && result.check.needs.contains(Need::cabling_plan);
}

std::string console_work_list(const Results& results, ConsoleStyle style) {
  constexpr size_t most_jobs = 50;
  const auto cabling = std::ranges::find_if(results.cases, is_on_the_work_list);
  if (cabling == results.cases.end()) return {};
  std::string jobs;
  size_t count = 0;
  for (const Finding& job : cabling->findings) {
    if (job.known || (++count > most_jobs && !style.verbose)) continue;
    jobs += style.paragraph(fmt::format("{:>6}. ", count),
                            fmt::format("{} ({})", job.remedy, job.request.text));
  }
  if (count > most_jobs && !style.verbose)
    jobs += fmt::format("... and {} (-v)\n", count_of(count - most_jobs, "more job"));
  return fmt::format("\n{} The cables differ from the plan. The work list has {}:\n{}",
                     style.tag(Verdict::fail), count_of(count, "job"), jobs);
}

}  // namespace ibconform
