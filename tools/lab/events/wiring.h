// The cables and the power of a lab, as a drill has left them. A cable carries a link while it is
// whole and both its nodes have power, so events can be mixed in any order.
#pragma once

#include <set>

#include "harness/lab/moment.h"
#include "tools/lab/core/lab.h"

namespace ibconform::lab {

// Ports and nodes are named as they were at first, wherever their cables have gone since.
class Wiring {
 public:
  // `stand_ins` has a spare adapter for each that may be replaced.
  Wiring(const Inventory& first, std::map<Guid, Guid> stand_ins);

  void set_cut(PortAddress end, bool cut) { cable_at(end).cut = cut; }
  // Each of the two goes where the other went.
  void swap(PortAddress one, PortAddress other);
  void set_power(Guid node, bool on);
  // Puts in the spare adapter, or the first one again.
  void replace(Guid node);
  // The node itself, or the adapter that has replaced it.
  Guid installed(Guid node) const { return replaced_.contains(node) ? stand_ins_.at(node) : node; }
  void restore();

  bool has_power(Guid node) const { return !off_.contains(node); }
  bool is_as_at_first() const { return cables_ == first_ && off_.empty() && replaced_.empty(); }

  using Work = WiringWork;
  // Makes the lab agree, and adds to `work` what that took.
  void apply(Lab& lab, Work& work);

 private:
  struct Cable {
    PortAddress near;
    PortAddress far;
    bool cut = false;

    bool operator==(const Cable&) const = default;
  };

  Cable& cable_at(PortAddress end) { return cables_[numbers_.at(end)]; }
  PortAddress& far_end_from(PortAddress end);
  std::optional<Cable> link_of(const Cable& cable) const;

  std::vector<Cable> first_;
  std::vector<LinkMode> modes_;
  std::map<PortAddress, size_t> numbers_;
  std::map<Guid, Guid> stand_ins_;
  std::vector<Cable> cables_;
  std::vector<std::optional<Cable>> links_;  // As the lab has them.
  std::set<Guid> off_;
  std::set<Guid> replaced_;
  std::set<Guid> to_erase_;
};

}  // namespace ibconform::lab
