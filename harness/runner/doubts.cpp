#include "harness/runner/doubts.h"

#include <utility>

namespace ibconform {

BreachKey key_of(const std::string& check, const Finding& finding) {
  return {check, finding.symptom, finding.object.identity(), finding.advisory};
}

void Doubts::weigh(const Breaches& breaches, const Work& work) {
  std::map<BreachKey, Open> earlier = std::exchange(open_, {});
  for (const auto& [check, findings] : breaches) {
    for (const Finding& finding : findings) {
      open_.try_emplace(key_of(check, finding), Open{finding, work});
    }
  }
  for (auto& [key, gone] : earlier) {
    const std::string& check = std::get<0>(key);
    if (open_.contains(key)) continue;
    // A look that broke off says nothing of the rest.
    if (!breaches.contains(check)) {
      open_.emplace(key, std::move(gone));
      continue;
    }
    // An SA that was too slow has given no wrong answer.
    const bool is_explained = gone.work.was_sweeping || work.after != gone.work.before ||
                              gone.finding.symptom == unchecked_symptom;
    if (!is_explained) gone.finding.actual += "; right the next time, though the SM did nothing";
    (is_explained ? mended_ : unexplained_)[check].push_back(std::move(gone.finding));
  }
}

}  // namespace ibconform
