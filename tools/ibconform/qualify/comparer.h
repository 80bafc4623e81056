// Finds what two builds of the SM do differently, and rules out chance.
#pragma once

#include "harness/trials/differences.h"
#include "tools/lab/behaviour/tally.h"
#include "tools/lab/behaviour/visit.h"
#include "tools/lab/process/pool.h"

namespace ibconform {

// The same work for both builds.
struct Pairing {
  struct Side {
    lab::Blueprint blueprint;
    lab::LabOptions options;
  };

  std::string scenario;  // Empty for a twin.
  std::string command;   // Compares it again.
  std::shared_ptr<const Side> older;
  std::shared_ptr<const Side> newer;
  lab::Script script;

  std::string title() const;
};

struct ComparerOptions {
  // A difference stands after this many runs of each build. A toss of a coin passes for one twice
  // in 4 to the power of this.
  size_t runs = 10;
  unsigned jobs = 1;
  bool fail_fast = false;
  std::vector<MeantDifference> meant;
};

// Adds notes, and errors for labs that failed, to `results`. An interrupt leaves those incomplete.
BuildDifferences compare_builds(const std::vector<Pairing>& pairings,
                                const ComparerOptions& options, Results& results);

}  // namespace ibconform
