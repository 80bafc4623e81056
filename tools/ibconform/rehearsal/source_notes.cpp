#include "tools/ibconform/rehearsal/source_notes.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/results/report.h"

namespace ibconform {

void add_source_notes(const TwinSource& source, const LabFlags& candidate, const lab::Site& site,
                      std::vector<Note>& notes) {
  if (!source.recorded.groups && candidate.partitions.empty()) {
    notes.push_back(limit_note(
        printable(source.path) +
            " says nothing of groups, so the twin has a usual IPoIB broadcast group, not yours",
        "--partitions"));
  }
  if (!candidate.config.empty() && source.lmc > 0 && !site.config.settings.contains("lmc")) {
    notes.push_back(fmt::format("{} sets no `lmc`, so it is 0, but the inventory has {}",
                                printable(candidate.config), source.lmc));
  }
  const std::vector<std::string> left_out = site.config.left_out();
  if (!left_out.empty()) {
    notes.push_back(limit_note("These options reach outside the lab, and were not tried: " +
                               list_of(left_out, 20)));
  }
  if (std::ranges::count(left_out, "partition_config_file") > 0 && candidate.partitions.empty()) {
    notes.push_back(limit_note(
        "The partition file that " + printable(candidate.config) + " names was not tried",
        "--partitions"));
  }
  for (const std::string& doubt : source.recorded.doubts) {
    const Note note = printable(source.path) + ": " + doubt;
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  }
}

}  // namespace ibconform
