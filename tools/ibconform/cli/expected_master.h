// --expect-master: the proof that a handover has happened.
#pragma once

#include "harness/fabric/sm_survey.h"
#include "harness/inventory/inventory.h"
#include "harness/results/results.h"

namespace ibconform {

// A finding about the fabric, after which the command has no reason to go on.
class WrongMaster : public std::runtime_error {
 public:
  WrongMaster(const Subject& master, const std::string& expected);

  Results results() const;

 private:
  Finding finding_;
};

struct ExpectedMaster {
  std::string name;
  NameMap names;
  const Inventory* record = nullptr;  // It may know a node that is away.

  // Nothing unless an SM elsewhere is master. Throws UsageError for a name that no node has, but
  // only at the `last_look` if a partition may hide the node until it is master.
  std::optional<WrongMaster> judge(Fabric& fabric, const std::vector<SurveyedSm>& sms,
                                   bool last_look) const;
};

}  // namespace ibconform
