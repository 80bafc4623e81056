// Looks at a lab that is at rest, from the master's own port, which sees every other.
#pragma once

#include "harness/routing/graph.h"
#include "suites/drills/addresses.h"
#include "suites/drills/play.h"

namespace ibconform::drills {

struct Inspection {
  lab::Scene scene;
  Breaches breaches;
  std::optional<routing::Graph> routes;
};

class Inspector {
 public:
  Inspector(lab::Stage& stage, const Setting& setting);

  // The fabric before any step. What a run would find in it is not the drill's doing, so it is left
  // out from then on.
  Inspection first();
  // It may be called again for the same step.
  Inspection after(const lab::Effect& effect, const lab::Scene& before);

  // Why an invariant was checked only in part.
  const std::map<Invariant, std::string>& gaps() const { return gaps_; }
  size_t requests() const { return requests_; }

 private:
  Inspection inspect(bool is_first);
  void ask_sa(Inspection& inspection, bool is_first);
  void run_borrowed_checks(Fabric& fabric, bool is_first, Breaches& breaches);
  void compare_with_first(Fabric& fabric, Breaches& breaches) const;

  lab::Stage& stage_;
  const Setting& setting_;
  Addresses addresses_;
  lab::Scene first_scene_;
  std::optional<Inventory> first_inventory_;
  std::set<std::tuple<std::string, std::string, Verdict>> at_first_;  // Check, symptom and weight.
  std::map<Invariant, std::string> gaps_;
  size_t requests_ = 0;
};

Breaches breaches_of(const lab::Unrest& unrest, const Inventory& hardware, const NameMap& names);

}  // namespace ibconform::drills
