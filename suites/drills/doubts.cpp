#include "suites/drills/doubts.h"

#include <utility>

namespace ibconform::drills {

BreachKey key_of(Invariant invariant, const Finding& finding) {
  return {invariant, finding.symptom, finding.object.identity(), finding.advisory};
}

void Doubts::weigh(const Breaches& breaches, const Work& work) {
  std::map<BreachKey, Open> earlier = std::exchange(open_, {});
  for (const auto& [invariant, findings] : breaches) {
    for (const Finding& finding : findings) {
      open_.try_emplace(key_of(invariant, finding), Open{finding, work});
    }
  }
  for (auto& [key, gone] : earlier) {
    const Invariant invariant = std::get<Invariant>(key);
    if (open_.contains(key)) continue;
    // An inspection that broke off says nothing of the rest.
    if (!breaches.contains(invariant)) {
      open_.emplace(key, std::move(gone));
      continue;
    }
    // An SA that was too slow has given no wrong answer.
    const bool is_explained = gone.work.was_sweeping || work.after != gone.work.before ||
                              gone.finding.symptom == unchecked_symptom;
    if (!is_explained) gone.finding.actual += "; right the next time, though the SM did nothing";
    (is_explained ? mended_ : unexplained_)[invariant].push_back(std::move(gone.finding));
  }
}

}  // namespace ibconform::drills
