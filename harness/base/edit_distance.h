#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <string_view>
#include <vector>

#include "harness/base/text.h"

namespace ibconform {

// How many letters must be added, dropped or replaced to turn one text into the other.
inline size_t edit_distance(std::string_view one, std::string_view other) {
  std::vector<size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : one) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const size_t replaced = diagonal + (letter == other[at - 1] ? 0 : 1);
      diagonal = row[at];
      row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

// Finds the names that are spelt most like one that fits nothing, in any letter case.
class NearNames {
 public:
  // No node's description is longer.
  explicit NearNames(std::string_view wanted) : wanted_(lower_case(wanted.substr(0, 64))) {}

  // `name` is what to suggest, if `spelling` is a few edits away or holds what is wanted.
  void consider(std::string_view spelling, std::string_view name) {
    const size_t far = std::max<size_t>(3, wanted_.size() / 3);
    const std::string lower = lower_case(spelling);
    const bool is_as_long =
        lower.size() < wanted_.size() + far && wanted_.size() < lower.size() + far;
    size_t edits = is_as_long ? edit_distance(wanted_, lower) : far;
    if (wanted_.size() > 2 && lower.find(wanted_) != lower.npos) edits = std::min<size_t>(edits, 2);
    // Two edits turn any name of two letters into any other.
    if (edits < std::min(far, std::max(lower.size(), wanted_.size())))
      ranked_.emplace(edits, printable(name));
  }

  // The nearest first. They are safe to print.
  std::vector<std::string> first(size_t most) const {
    std::vector<std::string> names;
    for (const auto& [edits, name] : ranked_) {
      if (names.size() < most && std::ranges::count(names, name) == 0) names.push_back(name);
    }
    return names;
  }
  std::string nearest() const { return ranked_.empty() ? "" : ranked_.begin()->second; }

 private:
  std::string wanted_;
  std::set<std::pair<size_t, std::string>> ranked_;
};

// Names that hold `wanted` or that it matches as a glob, or else those that are spelt nearly alike.
inline std::vector<std::string> similar_names(const std::string& wanted,
                                              const std::vector<std::string>& names) {
  constexpr size_t longest_name = 100;
  std::vector<std::string> found;
  std::ranges::copy_if(names, std::back_inserter(found), [&](const std::string& name) {
    return glob_matches('*' + wanted + '*', name);
  });
  if (!found.empty() || wanted.size() > longest_name) return found;
  size_t least = std::max<size_t>(2, wanted.size() / 3);
  for (const std::string& name : names) {
    const size_t edits = edit_distance(wanted, lower_case(name));
    if (edits < least) found.clear();
    if (edits <= least) found.push_back(name);
    least = std::min(least, edits);
  }
  return found;
}

// The end of a message about a word that is not among `names`.
inline std::string did_you_mean(const std::string& word, const std::vector<std::string>& names,
                                const std::string& otherwise) {
  std::vector<std::string> near = similar_names(word, names);
  near.resize(std::min<size_t>(near.size(), 3));
  return near.empty() ? otherwise : fmt::format("did you mean {}?", fmt::join(near, " or "));
}

}  // namespace ibconform
