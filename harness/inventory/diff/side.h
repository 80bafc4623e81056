// One of the two inventories of a diff, and how its objects map to the other's.
#pragma once

#include "harness/fabric/subject.h"
#include "harness/inventory/diff/diff.h"

namespace ibconform::diffing {

class Side {
 public:
  Side(const Inventory& own, const Inventory& other, const NameMap& names);

  const Inventory& inventory;
  const Inventory& other;

  void pair(Guid node, Guid stand_in) { stand_ins_[node] = stand_in; }
  // The same node in the other inventory, or the one in its place. Null if there is neither.
  const RecordedNode* counterpart(Guid node) const;
  std::optional<PortAddress> counterpart(PortAddress address) const;

  // Whether the other recording would have shown this, had it been there.
  bool other_would_show(const RecordedNode& node) const;
  bool other_would_show_every_port() const { return other_sees_as_much_; }

  // All safe to print.
  std::string name(const RecordedNode& node) const;
  Subject label(Guid node) const;
  Subject label(PortAddress address) const;

 private:
  const NameMap& names_;
  bool other_sees_as_much_;
  std::map<Guid, Guid> stand_ins_;
};

}  // namespace ibconform::diffing
