// Whether the hosts of a merge are on the same subnets. Most subnets have the default prefix and
// their SM at LID 1, so they are told apart by the GUID of the master.
#pragma once

#include <set>

#include "harness/results/results.h"
#include "harness/results/view.h"

namespace ibconform {

class Subnets {
 public:
  // `source` numbers the file. A view without a master is passed over.
  void add(uint32_t source, const std::string& host, const View& port);
  // A case of hosts.subnet for each port, with its source.
  std::vector<std::pair<uint32_t, CaseResult>> judge() const;

 private:
  struct Port {
    uint32_t source;
    std::string host, master, prefix, lid, sm_lid;
  };
  struct Census;

  static CaseResult case_of(const Port& port, const Census& census);

  std::vector<Port> ports_;
};

}  // namespace ibconform
