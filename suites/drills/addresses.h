// Which LIDs and P_Key indexes an SM still owes the ports, after the steps so far.
#pragma once

#include "harness/inventory/diff/diff.h"
#include "suites/drills/invariants.h"
#include "tools/lab/drills/stage.h"

namespace ibconform::drills {

class Addresses {
 public:
  Addresses(lab::Stage& stage, const DiffOptions& options) : stage_(stage), options_(options) {}

  void begin(const lab::Scene& first);
  void note(const lab::Effect& effect, const lab::Scene& before, const lab::Scene& now);

  // What the ports hold now, against what they held at first.
  void judge(const lab::Scene& now, Breaches& breaches) const;
  // The findings of a diff that leaves out what is no longer owed.
  std::vector<Change> changes(Inventory first, Inventory now, const DiffOptions& options) const;

 private:
  void leave_out(RecordedPort& first, RecordedPort& now, PortAddress port) const;
  void note_reused_indexes(const lab::Effect& effect, const lab::Scene& before,
                           const lab::Scene& now);
  void note_contested_lids(const lab::Scene& before, const lab::Scene& now);
  void judge_new_partitions(const lab::Scene& now, std::vector<Finding>& findings) const;

  lab::Stage& stage_;
  const DiffOptions& options_;
  lab::Scene first_;
  std::set<Guid> erased_;
  std::set<PortAddress> unknown_;    // Away while an SM without a record of them was master.
  std::set<PortAddress> contested_;  // Another master gave their LID to another port.
  std::set<PortAddress> filled_;     // The last index of their P_Key table has been used.
  std::vector<Finding> reused_;      // In the last step.
  bool readdressed_ = false;
};

// As the lab names it, with the LID that it holds in this inventory.
Subject label_of(const Inventory& hardware, PortAddress port, const NameMap& names);

}  // namespace ibconform::drills
