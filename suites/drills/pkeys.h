// The P_Keys that each port is owed: those that it had after the last step at which it was there,
// at the same indexes.
#pragma once

#include "harness/configuration/partition_file.h"
#include "harness/inventory/diff/diff.h"
#include "suites/drills/invariants.h"
#include "tools/lab/drills/stage.h"

namespace ibconform::drills {

class PKeyTables {
 public:
  PKeyTables(lab::Stage& stage, const DiffOptions& options) : stage_(stage), options_(options) {}

  void note(const lab::Effect& effect);
  void judge(const lab::Effect& effect, const lab::Scene& now, Breaches& breaches) const;
  // The ports that are there are owed what they hold now, and whatever excused them is over.
  void accept(const lab::Scene& now);

 private:
  struct Owed {
    std::vector<PKey> keys;
    bool was_masters = false;
    bool lost_power = false;  // Since the port was last there.
  };

  bool is_masters(PortAddress port) const { return port == stage_.master()->setup.port; }
  void trade_keys_of_self(PortAddress port, const lab::Scene& now, std::vector<PKey>& owed) const;
  std::vector<PKey> owed_to(PortAddress port, const lab::Scene& now) const;
  bool is_full(PortAddress port, const lab::Scene& now) const;
  void judge_new_partitions(const lab::Scene& now, std::vector<Finding>& findings) const;
  void judge_reused_indexes(const lab::Scene& now, std::vector<Finding>& findings) const;

  lab::Stage& stage_;
  const DiffOptions& options_;
  std::map<PortAddress, Owed> owed_;
  // The SM of this process has used the last index of the port's table, since it last lost sight
  // of the port.
  std::set<std::pair<pid_t, PortAddress>> filled_;
};

// As the master reads it now.
PartitionFile partition_file_of(lab::Stage& stage);

}  // namespace ibconform::drills
