#include "reports/console/timeline_text.h"

#include <fmt/format.h>

#include "harness/base/text.h"

namespace ibconform {

std::string event_line(const Timeline& timeline, const TimelineEvent& event) {
  const std::string moment = timeline.utc_at(event.at);
  return fmt::format("{} {:7.1f} s  {}\n", moment.substr(moment.find('T') + 1), event.at,
                     event.text);
}

std::string timeline_summary(const Timeline& timeline) {
  if (timeline.seconds == 0) return {};
  std::string text = fmt::format(
      "\nWatched for {:.1f} s, with {}.\n", timeline.seconds,
      timeline.outages.empty() ? "no outage" : count_of(timeline.outages.size(), "outage"));
  for (const Outage& outage : timeline.outages) text += "  " + describe(timeline, outage) + '\n';
  std::vector<std::string> counts;
  for (const Watched kind : all_watched) {
    const std::vector<Headcount>& seen = timeline.headcounts.at(raw(kind));
    if (seen.empty()) continue;
    counts.push_back(fmt::format("{} {}", to_text(kind), seen.back().count));
    if (seen.back().count != seen.front().count) {
      counts.back() += fmt::format(" (at first {})", seen.front().count);
    }
  }
  if (!counts.empty()) text += fmt::format("Last seen: {}.\n", fmt::join(counts, ", "));
  return text + '\n';
}

}  // namespace ibconform
