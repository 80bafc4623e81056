#include "harness/results/change_findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "harness/results/advice.h"

namespace ibconform {

Finding finding_of(const Change& change) {
  const ChangeItem& first = change.items.front();
  Finding finding{.symptom = to_text(change.kind),
                  .object = change.summary,
                  .expected = fmt::format("{}: {}", first.field, first.before),
                  .actual = fmt::format("{}: {}", first.field, first.after),
                  .advisory = change.standing == Standing::minor};
  std::ranges::replace(finding.symptom, '_', ' ');
  for (const ChangeItem& item : std::span(change.items).subspan(1)) {
    finding.affected.push_back(item.object + " " + item.field + ": was " + item.before + ", now " +
                               item.after);
  }
  return finding;
}

std::string remedy_for(const Change& change) {
  if (change.standing == Standing::accepted) return {};
  const Finding finding = finding_of(change);
  return std::string(advice_for("inventory." + to_text(class_of(change.kind)), &finding).remedy);
}

}  // namespace ibconform
