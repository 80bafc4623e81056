// Looks at a lab that is at rest, from the master's own port, which sees every other.
#pragma once

#include "harness/routing/graph.h"
#include "suites/drills/addresses.h"
#include "suites/drills/pkeys.h"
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

  // Before any step, and after one. Each may be called again, until accept() ends the step.
  Inspection first();
  Inspection after(const lab::Effect& effect, const lab::Scene& before);
  void accept(const lab::Scene& scene);

  // Why an invariant was checked only in part.
  const std::map<Invariant, std::string>& gaps() const { return gaps_; }
  size_t requests() const { return requests_; }

 private:
  Inspection inspect(bool is_first);
  void ask_sa(Inspection& inspection, bool is_first);
  void run_borrowed_checks(Fabric& fabric, Breaches& breaches);
  void compare_with_first(Fabric& fabric, Inspection& inspection) const;

  lab::Stage& stage_;
  const Setting& setting_;
  Addresses addresses_;
  PKeyTables pkeys_;
  lab::Scene first_scene_;
  std::optional<Inventory> first_inventory_;
  std::map<Invariant, std::string> gaps_;
  size_t requests_ = 0;
};

Breaches breaches_of(const lab::Unrest& unrest, const Inventory& hardware, const NameMap& names);

}  // namespace ibconform::drills
