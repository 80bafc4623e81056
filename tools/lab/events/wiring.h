// The cables and the power of a lab, as drills and lab-control have left them. A cable carries a
// link while it is whole and both its nodes have power, so events can be mixed in any order.
#pragma once

#include <set>

#include "harness/lab/moment.h"
#include "tools/lab/core/lab.h"

namespace ibconform::lab {

class Wiring {
 public:
  // `stand_ins` has a spare adapter for each that may be replaced.
  Wiring(Lab& lab, std::map<Guid, Guid> stand_ins);

  // These three name a socket, and lay cables as a person does. The first two return false if
  // there is no cable to pull, or none that was last in this socket and can go back.
  bool unplug(PortAddress socket);
  bool plug(PortAddress socket);
  void connect(PortAddress one, PortAddress other, LinkMode link);
  bool has_had_cable(PortAddress socket) const { return numbers_.contains(socket); }

  // These name a cable or node as it was at first, wherever it has been swapped to since.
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
  void apply(Work& work);

 private:
  struct Cable {
    PortAddress near;
    PortAddress far;
    bool cut = false;

    bool operator==(const Cable&) const = default;
  };

  Cable& cable_at(PortAddress end) { return cables_[numbers_.at(end)]; }
  bool is_taken(PortAddress socket) { return has_had_cable(socket) && !cable_at(socket).cut; }
  void add(const Cable& cable, LinkMode link);
  PortAddress& far_end_from(PortAddress end);
  std::optional<Cable> link_of(const Cable& cable) const;

  Lab& lab_;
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
