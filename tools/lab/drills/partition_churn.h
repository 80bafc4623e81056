// The partitions that a drill adds to a fabric's own.
#pragma once

#include "harness/lab/moment.h"
#include "tools/lab/drills/cast.h"

namespace ibconform::lab {

class PartitionChurn {
 public:
  PartitionChurn(const std::string& first_file, const Cast& cast);

  // Each has a number that no partition has had. `now` has the P_Key tables as the ports hold them;
  // fewer are added if they would not fit.
  void add(size_t count, const Inventory& now);
  void remove_all() { added_.current.clear(); }
  std::string file() const;

  const AddedPartitions& added() const { return added_; }

 private:
  std::string first_file_;
  AddedPartitions added_;
  std::string member_list_;
  uint16_t last_ = 0x7000;
};

}  // namespace ibconform::lab
