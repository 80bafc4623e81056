// The partitions that a drill adds to a fabric's own.
#pragma once

#include <set>

#include "tools/lab/drills/cast.h"

namespace ibconform::lab {

class PartitionChurn {
 public:
  PartitionChurn(const std::string& first_file, const Cast& cast);

  // Each has a number that no partition has had. `now` has the P_Key tables as the ports hold them;
  // fewer are added if they would not fit.
  void add(size_t count, const Inventory& now);
  void remove_all() { current_.clear(); }
  std::string file() const;

  const std::vector<PortAddress>& members() const { return members_; }  // Full members of each.
  const std::set<uint16_t>& current() const { return current_; }
  const std::set<uint16_t>& ever() const { return ever_; }

 private:
  std::string first_file_;
  std::vector<PortAddress> members_;
  std::string member_list_;
  std::set<uint16_t> current_;
  std::set<uint16_t> ever_;
  uint16_t last_ = 0x7000;
};

}  // namespace ibconform::lab
