// What the comparisons of peers come to, for the checks and for `show` alike. Each `actual` is a
// clause that names its own subject, and each `expected` one that may follow "where".
#pragma once

#include "harness/inventory/peers/odd_ports.h"
#include "harness/inventory/peers/rails.h"
#include "harness/inventory/peers/uplinks.h"
#include "harness/results/results.h"

namespace ibconform {

struct PeerWording {
  const Inventory& fabric;
  const NameMap& names;

  Finding of(const CrossedRails& crossed) const;
  // Hosts on the same leaves that lack the same rails share a finding, as they share a cause.
  std::vector<Finding> of(const std::vector<MissingRails>& missing) const;
  Finding of(const OddUplinks& odd, bool is_direct) const;
  std::vector<Finding> of(const LinkSurvey& links) const;
  Finding of(const OddSetting& odd) const;
};

}  // namespace ibconform
