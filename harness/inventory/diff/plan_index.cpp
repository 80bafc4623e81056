#include "harness/inventory/diff/plan_index.h"

#include <algorithm>

#include "harness/base/text.h"

namespace ibconform::diffing {
namespace {

// The plain texts between a glob's wildcards, or else the empty one, which any name holds. What
// lies between its first and last bracket or escape is left to fnmatch.
std::vector<std::string> pieces_of(const std::string& object) {
  std::string glob = lower_case(object);
  if (const size_t first = glob.find_first_of("[\\"); first != std::string::npos) {
    glob.replace(first, glob.find_last_of("[]\\") + 1 - first, "*");
  }
  std::vector<std::string> pieces;
  for (size_t start = 0; (start = glob.find_first_not_of("*?", start)) != std::string::npos;) {
    pieces.push_back(glob.substr(start, glob.find_first_of("*?", start) - start));
    start += pieces.back().size();
  }
  if (pieces.empty()) pieces.emplace_back();
  return pieces;
}

}  // namespace

PlanIndex::PlanIndex(const std::vector<const PlannedChange*>& plans) {
  std::unordered_map<std::string_view, size_t> places;
  std::unordered_map<std::string, size_t> shares;
  for (const PlannedChange* plan : plans) {
    const auto [place, is_new] = places.try_emplace(plan->object, patterns_.size());
    if (is_new) {
      patterns_.emplace_back();
      for (const std::string& piece : pieces_of(plan->object)) ++shares[piece];
    }
    patterns_[place->second].plans.push_back(plan);
  }
  for (size_t index = 0; index < patterns_.size(); ++index) {
    const std::string rarest =
        std::ranges::min(pieces_of(patterns_[index].plans.front()->object), {},
                         [&](const std::string& piece) { return shares.at(piece); });
    by_piece_[rarest].push_back(index);
    piece_sizes_.insert(rarest.size());
  }
}

template <class Visit>
void PlanIndex::each_candidate(const std::vector<std::string>& names, Visit visit) const {
  for (const std::string& name : names) {
    const std::string lower = lower_case(name);
    for (const size_t size : piece_sizes_) {
      const size_t last_start = size == 0 ? 0 : lower.size() - size;
      for (size_t start = 0; size <= lower.size() && start <= last_start; ++start) {
        const auto filed = by_piece_.find(lower.substr(start, size));
        if (filed == by_piece_.end()) continue;
        for (const size_t index : filed->second) visit(index, name);
      }
    }
  }
}

bool PlanIndex::matches(size_t pattern, const std::string& name) const {
  const std::string& object = patterns_[pattern].plans.front()->object;
  return name == object || glob_matches(object, name);
}

const PlannedChange* PlanIndex::match(const std::vector<std::string>& names) {
  size_t first = patterns_.size();
  each_candidate(names, [&](size_t index, const std::string& name) {
    if ((patterns_[index].used && index >= first) || !matches(index, name)) return;
    patterns_[index].used = true;
    first = std::min(first, index);
  });
  return first < patterns_.size() ? patterns_[first].plans.front() : nullptr;
}

std::vector<const PlannedChange*> PlanIndex::all_matches(
    const std::vector<std::string>& names) const {
  std::set<const PlannedChange*> plans;
  each_candidate(names, [&](size_t index, const std::string& name) {
    if (matches(index, name))
      plans.insert(patterns_[index].plans.begin(), patterns_[index].plans.end());
  });
  return {plans.begin(), plans.end()};
}

std::vector<const PlannedChange*> PlanIndex::used() const {
  std::vector<const PlannedChange*> all;
  for (const Pattern& pattern : patterns_) {
    if (pattern.used) all.insert(all.end(), pattern.plans.begin(), pattern.plans.end());
  }
  return all;
}

}  // namespace ibconform::diffing
