// Runs the checks that are linked into the program.
#pragma once

#include "harness/fabric/fabric.h"
#include "harness/inventory/diff/diff.h"
#include "harness/results/catalogue.h"
#include "harness/results/deviations.h"

namespace ibconform {

class LabAccess;
struct SmConfiguration;
struct CaseContext;

namespace cabling {
struct Plan;
}
namespace intent {
struct Intent;
}

struct RunOptions {
  std::vector<std::string> filters;  // Globs on "id" or "id/variant"; none means every check.
  std::function<bool(const CaseResult&)> only;  // If set, it narrows the filters, as by Scope.
  std::vector<std::string> required;            // Globs of checks that must not be skipped.
  bool strict = false;
  bool tells_inferences = false;  // Of hosts and tiers, even if no finding rests on them.
  bool exhaustive = false;        // Every object in place of a sample.
  bool fail_fast = false;
  bool hardware = false;
  uint64_t m_key = 0;
  unsigned seed = 1;
  std::vector<Deviation> deviations;
  bool may_be_nvidias_sm = false;  // Then it has options that upstream's OpenSM lacks.
  std::shared_ptr<const Inventory> inventory;
  std::shared_ptr<const DiffOptions> diff_options;
  std::shared_ptr<const intent::Intent> intent;
  std::shared_ptr<const cabling::Plan> cabling_plan;
  std::shared_ptr<const LabAccess> lab;  // Null on a real fabric.
  std::shared_ptr<const SmConfiguration> sm;
  std::string routing_engine;  // The SM's option, for remedies. Only a lab can know it.
  // Called after each case, with how many are done and how many there are.
  std::function<void(const CaseResult&, size_t, size_t)> progress;
};

// Whether the filters and `only` let the case through.
bool is_selected(const CaseResult& result, const RunOptions& options);
// The same for a case that others rest on, such as one that has ended a drill. Those cannot vouch
// for anything if it has gone wrong, so then no filter leaves it out.
bool is_reported(const CaseResult& result, const RunOptions& options);
// Throws UsageError for a glob that matches no check of `run`.
void validate_selection(const RunOptions& options);

// The run's record against RunOptions::inventory.
struct InventoryComparison {
  std::shared_ptr<const Inventory> live;
  Diff diff;
};

// One pass through the checks. It owns all that they remember, so a process may make any number.
class Run {
 public:
  // Both must outlive the run.
  Run(Fabric& fabric, const RunOptions& options);
  // Without a session. Cases that need more than a record are skipped.
  Run(std::shared_ptr<const Inventory> record, const RunOptions& options);
  ~Run();

  // Call it once. It leaves nothing behind at the SA, and returns results however the run ends.
  Results check();
  // The one that was given, or the latest that a check had captured. May be null.
  std::shared_ptr<const Inventory> record() const;
  // Null unless a check has compared the fabric with the inventory.
  const InventoryComparison* comparison() const;

 private:
  std::unique_ptr<CaseContext> context_;
};

// The facts of a run that has not reached the SA yet.
RunFacts facts_of_this_host();

}  // namespace ibconform
