#include "harness/fabric/readiness.h"

#include <fmt/core.h>

#include "harness/base/text.h"

namespace ibconform {

std::optional<std::string> why_not_ready(Fabric& fabric) {
  size_t masters = 0;
  for (const SmInfoRecord& sm : fabric.all<SmInfoRecord>()) {
    masters += sm[SmInfoRecord::state] == SmState::master;
  }
  if (masters != 1) return fmt::format("the SA lists {}", count_of(masters, "master SM"));

  std::vector<const PortInfoRecord*> waiting;
  for (const PortInfoRecord& port : fabric.all<PortInfoRecord>()) {
    const PortState state = port[PortInfoRecord::port_state];
    // The state of a switch's port 0 means something only on some switches.
    const bool is_link = port[PortInfoRecord::port_num] != 0;
    if (is_link && (state == PortState::init || state == PortState::armed))
      waiting.push_back(&port);
  }
  if (waiting.empty()) return std::nullopt;
  const PortInfoRecord& first = *waiting.front();
  return fmt::format("{} not Active; port {} at {} is in {}",
                     count_of(waiting.size(), "port is", "ports are"),
                     first[PortInfoRecord::port_num], fabric.label(first[PortInfoRecord::lid]),
                     to_text(first[PortInfoRecord::port_state]));
}

}  // namespace ibconform
