// An intent and a cabling plan in a rehearsal.
#pragma once

#include "harness/runner/run.h"

namespace ibconform {

struct SuppliedFiles {
  bool options = false;
  bool partitions = false;
};

// The same intent, with what a twin of this record makes up and so cannot prove.
std::shared_ptr<const intent::Intent> intent_for_twin(const intent::Intent& meant,
                                                      const Inventory& recorded,
                                                      SuppliedFiles supplied);

// Adds the cases of the intent, as seen at the SM's own port, from which no host is hidden.
void add_intent_cases(Fabric& at_the_sm, RunOptions options, Results& results);

// A plan is held against the record itself, which may lack cables that its twin makes up.
Results cabling_cases(const Inventory& recorded, RunOptions options);

void add_cases(Results own, Results& results);

}  // namespace ibconform
