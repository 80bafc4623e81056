#include <fmt/core.h>

#include <utility>

#include "harness/base/text.h"
#include "tools/ibconform/cli/obstacles.h"

namespace ibconform {
namespace {

using Info = PortInfoRecord;

// Three of OpenSM's usual sweeps. What those have not brought up, waiting will not.
constexpr auto stuck_for_good = std::chrono::seconds(30);

PortState recorded_state(const Inventory& record, Fabric& fabric, const Info& port) {
  const EndPort* owner = fabric.find(port[Info::lid]);
  const RecordedPort* recorded =
      owner ? record.port({owner->node[NodeRecord::node_guid], port[Info::port_num]}) : nullptr;
  return recorded ? recorded->state : PortState{};
}

std::optional<std::string> stuck_text(Fabric& fabric, const std::vector<const Info*>& ports) {
  if (ports.empty()) return std::nullopt;
  const Info& first = *ports.front();
  return fmt::format("{} not Active; port {} at {} is in {}",
                     count_of(ports.size(), "port is", "ports are"), first[Info::port_num],
                     fabric.label(first[Info::lid]), to_text(first[Info::port_state]));
}

}  // namespace

bool StuckPorts::holds_up(Fabric& fabric, const Info& port, Clock::time_point since,
                          bool last_look) const {
  const PortState recorded = record_ ? recorded_state(*record_, fabric, port) : PortState{};
  if (is_short_of_active(recorded)) return false;
  // The comparison will name it.
  if (recorded == PortState::active) return !last_look;
  if (only_compared_) return true;
  return fabric.world().now() - since < stuck_for_good && !(last_look && since == first_look_);
}

std::optional<std::string> StuckPorts::obstacle(Fabric& fabric, bool last_look) {
  const auto ports = fabric.all<Info>();
  const Clock::time_point now = fabric.world().now();
  if (!first_look_) first_look_ = now;
  const auto earlier = std::exchange(since_, {});
  std::vector<const Info*> awaited;
  std::vector<const Info*> stuck;
  for (const Info& port : ports) {
    // The state of a switch's port 0 means something only on some switches.
    if (port[Info::port_num] == 0 || !is_short_of_active(port[Info::port_state])) continue;
    const PortId id{port[Info::lid], port[Info::port_num]};
    const Clock::time_point since = since_[id] = earlier.contains(id) ? earlier.at(id) : now;
    (holds_up(fabric, port, since, last_look) ? awaited : stuck).push_back(&port);
  }
  passed_over_ = stuck_text(fabric, stuck);
  const auto obstacle = stuck_text(fabric, awaited);
  if (!obstacle || !only_compared_) return obstacle;
  return *obstacle + "\nIf it is to stay so, take a new snapshot.";
}

}  // namespace ibconform
