// Conditions: what a correct SA does on a bad day, or when it has been hardened.
#pragma once

#include <memory>
#include <random>

#include "tools/lab/faults/fault.h"

namespace ibconform::faults {

// The one source of chance, so that a seed and a sequence of requests decide everything.
struct Dice {
  std::mt19937 generator{1};
  unsigned mutant_percent = 100;

  bool roll(unsigned percent) { return percent >= 100 || generator() % 100 < percent; }
};

struct VirtualShape {
  enum class Records : uint8_t { none, with_own_lid, all };
  Records records = Records::none;  // Which have a NodeRecord and a PortInfoRecord.
  bool own_node_guid = true;
  bool in_path_tables = true;  // Otherwise only a query that names one finds its path.
  uint8_t hop_limit = 2;
};

// Virtual ports, which OpenSM does not have, added to its answers. An adapter gets two: one shares
// its LID, and one has that LID with bit 5 turned over, which is in the same forwarding block.
Effect virtual_ports(Lid host, VirtualShape shape);

struct Condition {
  std::string name;
  std::string parameter;  // Empty if it takes none.
  unsigned least;
  unsigned most;
  std::string summary;
  Effect (*make)(unsigned value, Dice& dice);
};

const std::vector<Condition>& conditions();

// The condition or mutant of this name, in its initial state. Throws UsageError.
Fault make_fault(const std::string& name, Dice& dice);

}  // namespace ibconform::faults
