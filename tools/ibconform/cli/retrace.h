// The checks under --replay. A fabric may have changed during the visit, and then its answers fit
// together only in the order in which they came. So the visit's whole run is always made again,
// whatever is selected, and gives the verdicts of its cases. A second run, on the fabric as the
// first left it, gives those of the others, and the notes that go with the selection.
#pragma once

#include "harness/bundle/replay.h"
#include "harness/runner/run.h"

namespace ibconform {

class Retrace {
 public:
  // Makes the first run.
  Retrace(Fabric& fabric, Replay& replay, RunOptions options);

  RunOptions options_of_second_run() const;
  Results together_with(Results second) const;

 private:
  bool was_in_visit(const Check& check) const;
  bool is_narrowed() const { return !options_.filters.empty() || options_.only; }

  RunOptions options_;
  std::set<std::string> checks_;
  Results first_;
};

// What the visit and its replay both do between their run and the rest.
void renew_if_changed(Fabric& fabric, const Results& results);

}  // namespace ibconform
