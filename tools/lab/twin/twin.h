// A twin of a recorded fabric, and how far it can be compared with the original.
#pragma once

#include "harness/inventory/inventory.h"
#include "tools/lab/model/blueprint.h"

namespace ibconform::lab {

// The recorded hardware, LIDs and P_Key tables, with an SM configured to keep them as they are.
// Throws UsageError if the inventory does not say how its nodes are cabled.
Blueprint twin_of(const Inventory& recorded);

// A partition file that gives the recorded memberships, SLs and configured groups.
std::string partitions_of(const Inventory& recorded);

// The SL that this file gives each partition.
std::map<uint16_t, uint8_t> partition_sls(const Inventory& recorded);
// A QoS policy that gives the recorded paths between members. Empty if their partitions and their
// links explain them all.
std::string qos_policy_of(const Inventory& recorded, uint8_t subnet_timeout);

// Ports that between them are in each partition that the recording port is not in.
std::set<PortAddress> members_to_ask(const Inventory& recorded);

// What the user has supplied, in place of what the inventory implies.
struct Supplied {
  bool config = false;
  bool partitions = false;
};

struct Expectation {
  Inventory inventory;              // The recorded one, less all that the twin cannot reproduce.
  std::vector<std::string> limits;  // What that is, in sentences.
};

Expectation expectation_for(Inventory recorded, const Blueprint& twin, Supplied supplied);

}  // namespace ibconform::lab
