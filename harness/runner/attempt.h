// Running the body of a check once, and the state that the body reaches through expect.h.
#pragma once

#include "harness/inventory/capture/capture.h"
#include "harness/runner/cache.h"
#include "harness/runner/run.h"

namespace ibconform {

struct Skipped {
  std::string reason;
  Lack lack = Lack::other;
  bool not_asked_for = false;
};
struct Abandoned {};
struct Undecided {
  std::string reason;
};

struct CaseContext {
  Fabric* fabric;  // Null in a run on a record.
  const RunOptions& options;
  std::shared_ptr<const Inventory> record;  // The one given, or the latest captured.
  CaptureScope capture;
  Layouts unheeded;  // Without a client, nobody asks what was consulted.
  Cache per_run{fabric ? fabric->client().consulted() : unheeded};
  Cache per_tables{fabric ? fabric->client().consulted() : unheeded};
  unsigned generation = 0;                        // Of the tables that per_tables was made from.
  std::optional<InventoryComparison> comparison;  // The latest.
  std::map<std::string, Note> notes;              // By what each says was not checked.
  size_t expectations = 0;
  std::vector<Finding> findings;
};

// The context of the case that is running.
CaseContext& current_case();

void mark_skipped(CaseResult& result, const Skipped& skipped);

// Fills in the verdict, the reason and the findings of `result`, then undoes the body's writes.
// Throws only what ends the whole run: SaSilent or Interrupted.
void attempt(CaseContext& context, const std::function<void()>& body, CaseResult& result);

// Runs the first half of a check that runs last. Returns what it threw.
std::exception_ptr prepare(CaseContext& context, void (*first_half)());

}  // namespace ibconform
