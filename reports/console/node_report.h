// What `show` prints: one node or host, its history, or the ways between two ports.
#pragma once

#include <string>

#include "harness/inventory/hosts.h"
#include "harness/inventory/lookup/history.h"
#include "harness/inventory/lookup/journey.h"

namespace ibconform {

struct ShownFabric {
  const Inventory& inventory;
  const NameMap& names;
  const HostIndex& hosts;
  bool is_live = false;

  bool is_partial() const {
    return inventory.recorded_by && !inventory.recorded_by->sees_every_port();
  }
};

std::string node_text(const ShownFabric& fabric, const Named& named);
std::string host_text(const ShownFabric& fabric, const RecordedHost& host);
std::string history_text(const History& history, size_t records);
std::string journey_text(const ShownFabric& fabric, const std::vector<Journey>& by_plane);
// Why the source may lack something. Empty if there is no such doubt.
std::string doubts_text(const ShownFabric& fabric);

std::string why_no_pkeys(const ShownFabric& fabric);
// A sentence for each way in which these nodes, their hosts or their links are unlike their peers.
std::vector<std::string> unlike_their_peers(const ShownFabric& fabric, const std::set<Guid>& nodes);

}  // namespace ibconform
