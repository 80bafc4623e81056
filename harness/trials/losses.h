// Every single failure that a fabric can have, as far as its cables tell, and which are alike.
#pragma once

#include "harness/trials/failures.h"

namespace ibconform {

// The fabric as it is before any failure.
struct Intact {
  const Inventory& fabric;
  const HostIndex& hosts;
  const NameMap& names;
  const routing::Graph& graph;
  const routing::Figures& figures;
  std::vector<PortAddress>
      sms;                    // The master, and then the others in the order that they follow it.
  bool sms_are_known = true;  // If not, one is taken to outlast each failure.
  // By node: what sets it apart beside its cables, such as being a root or in a group of the
  // intent.
  std::map<Guid, std::set<size_t>> marks;
};

struct Loss {
  PortAddress at;                  // Port 0 of the switch, or one end of the cable.
  std::optional<PortAddress> far;  // The cable's other end.
  std::set<PortAddress> gone;      // The end ports that are not in the largest part that is left.
  std::optional<PortAddress> sm;   // Of that part.
  Failure failure;                 // With what the cables tell.
  double load = 0;                 // The pairs of hosts whose routes it breaks.
};

std::vector<Loss> single_losses(const Intact& intact);

// Indices of losses, with the one that carries the most first.
using LossClass = std::vector<size_t>;

// By colour refinement, so that losses of a class have the same surroundings. If that gives more
// than `most` classes, it looks only as far from each loss as keeps them within that. What the
// cables tell is the same throughout a class, however many that takes.
std::vector<LossClass> classes_of(const Intact& intact, const std::vector<Loss>& losses,
                                  size_t most);

}  // namespace ibconform
