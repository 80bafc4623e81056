// What must be done at the racks to make a fabric match its plan.
#pragma once

#include "harness/cabling/namesakes.h"
#include "harness/cabling/plan.h"

namespace ibconform::cabling {

struct Job {
  enum class Kind {
    swap,          // The cables in `port` and `other` change places.
    move,          // The cable in `port` belongs in `other`.
    remove,        // The cable between `port` and `other` is not in the plan.
    connect,       // There is no link between `port` and `other`.
    relink,        // The link between `port` and `other` has another width or speed.
    stranger,      // `port` leads to `other`, and not to `end`, whose node is not on the fabric.
    absent,        // The node of `end` is not on the fabric.
    no_such_port,  // The node of `end` has fewer ports.
    second_cable,  // The plan has already put another cable in `port`, which is `end`.
  };

  Kind kind;
  // The rows that it puts right, or for `second_cable` those that clash. None for `remove`.
  std::vector<const PlannedCable*> rows;
  PortAddress port;
  PortAddress other;
  const PlannedEnd* end = nullptr;
};

// It points into the plan and the inventory.
struct WorkList {
  std::vector<Job> jobs;
  size_t cables_as_planned = 0;
  // Rows that the record cannot confirm, as it lacks that link's far end or speed.
  std::vector<const PlannedCable*> unseen;
  // Names that fit several nodes, which the plan therefore cannot tell apart.
  std::set<std::string> shared_names;
  Namesakes unnamed_nodes;  // Those that no row names.
};

WorkList work_list(const Plan& plan, const Inventory& fabric, const NameMap& names);

}  // namespace ibconform::cabling
