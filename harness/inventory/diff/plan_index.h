// Finds the planned changes that name an object, without trying each plan in turn.
#pragma once

#include <unordered_map>

#include "harness/inventory/diff/diff.h"

namespace ibconform::diffing {

class PlanIndex {
 public:
  // The plans must outlive the index.
  explicit PlanIndex(const std::vector<const PlannedChange*>& plans);

  bool empty() const { return patterns_.empty(); }
  // The first plan whose object matches one of the names, or null.
  const PlannedChange* match(const std::vector<std::string>& names);
  std::vector<const PlannedChange*> all_matches(const std::vector<std::string>& names) const;
  // Every plan that has matched.
  std::vector<const PlannedChange*> used() const;

 private:
  struct Pattern {
    std::vector<const PlannedChange*> plans;  // All with the same object.
    bool used = false;
  };

  // Calls `visit` with the index of each pattern that may match a name, and that name.
  template <class Visit>
  void each_candidate(const std::vector<std::string>& names, Visit visit) const;
  bool matches(size_t pattern, const std::string& name) const;

  std::vector<Pattern> patterns_;
  // Each pattern is filed under a piece of text that its matches must hold, in lower case.
  std::unordered_map<std::string, std::vector<size_t>> by_piece_;
  std::set<size_t> piece_sizes_;
};

}  // namespace ibconform::diffing
