// Tells a difference between two builds from chance, by running each many times in the same lab.
#pragma once

#include <set>

#include "tools/lab/behaviour/discrepancies.h"
#include "tools/lab/process/unforked.h"

namespace ibconform::lab {

// By Discrepancy::group(), with the field's declaration if it has one.
using VariedFields = std::map<std::string, const Field*>;

class Tally {
 public:
  // The transcripts are packed, and may come in any order.
  void add_old(std::string_view transcript);
  void add_new(std::string_view transcript);
  // Also where another attribute has one of these fields.
  void dismiss(const VariedFields& fields);
  // Frees the memory that further runs would need.
  void close() { first_ = {}; }

  size_t old_runs() const { return old_runs_; }
  size_t new_runs() const { return new_runs_; }
  size_t samples() const { return samples_; }
  // Where every run of the old build had one value, and no run of the new build had that. A field
  // that the old build varies anywhere in a step is left out for all of that step.
  const std::vector<Discrepancy>& suspects() const { return suspects_; }
  // Those in which the old build has differed from itself.
  const VariedFields& varied() const { return varied_; }

 private:
  void judge_new(std::string_view transcript);
  void drop_what_varies();

  UnforkedBytes first_;               // Of the old build.
  std::vector<UnforkedBytes> early_;  // Those of the new build that came before it.
  size_t old_runs_ = 0;
  size_t new_runs_ = 0;
  size_t samples_ = 0;
  std::vector<Discrepancy> suspects_;
  VariedFields varied_;
  std::set<std::pair<uint32_t, std::string>> varied_in_step_;
};

}  // namespace ibconform::lab
