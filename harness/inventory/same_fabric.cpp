#include "harness/inventory/same_fabric.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/errors.h"
#include "harness/base/text.h"

namespace ibconform {
namespace {

size_t count_in_both(const std::set<Guid>& one, const std::set<Guid>& other) {
  return std::ranges::count_if(one, [&](Guid guid) { return other.contains(guid); });
}

}  // namespace

Population::Population(const Inventory& record) : origin(record.origin) {
  for (const RecordedNode& node : record.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (port.guid != Guid{}) (node.is_switch() ? switches : others).insert(port.guid);
    }
  }
}

Population::Population(const routing::Graph& graph, std::string source)
    : origin(std::move(source)) {
  for (const routing::End& end : graph.ends()) {
    if (end.guid != Guid{}) (end.is_switch() ? switches : others).insert(end.guid);
  }
}

// A few hosts may have moved from one fabric to the other, and all switches may have been replaced
// under the same hosts. A limited member may see no switch at all.
void require_same_fabric(const Population& record, const Population& now) {
  const size_t fewest_hosts = std::min(record.others.size(), now.others.size());
  if (fewest_hosts == 0 || count_in_both(record.switches, now.switches) > 0) return;
  const size_t hosts = count_in_both(record.others, now.others);
  const bool shows_switches = !record.switches.empty() && !now.switches.empty();
  if (shows_switches ? hosts * 2 >= fewest_hosts : hosts > 0) return;
  throw CouldNotTest(fmt::format(
      "{} is of another fabric than {}: they have no switch and {} in common. Give a record of the "
      "same fabric, or on a host with several fabrics choose the port with -C and -P",
      printable(record.origin), printable(now.origin),
      hosts == 0 ? "no host" : "only " + count_of(hosts, "host port")));
}

}  // namespace ibconform
