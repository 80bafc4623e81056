// The findings of a baseline, by which one of today's is told to be nothing new.
#pragma once

#include <set>
#include <string>

#include "harness/results/results.h"

namespace ibconform {

class OldFindings {
 public:
  OldFindings() = default;
  explicit OldFindings(const Results& baseline);

  // Whether the same case had the same symptom on all that this finding is about.
  bool has(const CaseResult& result, const Finding& finding) const;

 private:
  std::string key_of(const CaseResult& result, const Finding& finding, const Subject& object) const;

  bool by_text_ = false;
  std::set<std::string> keys_;
};

}  // namespace ibconform
