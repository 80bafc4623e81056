// What the comparisons of groups and of paths share.
#pragma once

#include "harness/inventory/diff/comparison.h"

namespace ibconform::diffing {

// Each field's name, and its value as text.
using Values = std::vector<std::pair<std::string, std::string>>;
Values values_of(const PathParameters& path);

const RecordedPort* recording_port(const Inventory& inventory);
// For an inventory that has no list of partitions.
std::string why_no_partitions(const Inventory& inventory);

// OpenSM's subnet_timeout is also the lifetime of its paths and groups, and is reported once.
class SubnetTimeouts {
 public:
  explicit SubnetTimeouts(const Comparison& comparison);

  bool explain(const PathParameters& was, const PathParameters& is) const {
    return was.lifetime == before_ && is.lifetime == after_;
  }

 private:
  std::optional<uint8_t> before_;
  std::optional<uint8_t> after_;
};

// Whether the two recording ports are shown the same ports and cables.
bool have_one_view(const Inventory& before, const Inventory& after);

// At random, or by the route. Any sweep may then change the SL of a path.
bool engine_chooses_sls(const Inventory& inventory);

}  // namespace ibconform::diffing
