#include "harness/intent/lanes.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/intent/intent.h"
#include "harness/wire/records.h"

namespace ibconform::intent {
namespace {

constexpr uint8_t drop_vl = 15;

unsigned operational_vls_of(const RecordedPort& port) {
  const unsigned code = port.settings.get(PortInfoRecord::operational_vls).value_or(5);
  return std::min(1U << (std::clamp(code, 1U, 5U) - 1), 15U);
}

// Nothing for tables that the SM has not set.
std::optional<PortLanes> lanes_in(const RecordedPort& port, bool on_switch) {
  PortLanes lanes{.operational = operational_vls_of(port), .on_switch = on_switch};
  const std::vector<std::string> mapping = items_of(port.qos->sl_to_vl);
  if (mapping.size() != lanes.vls.size()) return std::nullopt;
  for (size_t sl = 0; sl < mapping.size(); ++sl)
    lanes.vls[sl] = std::min<uint64_t>(parse_number(mapping[sl]).value_or(drop_vl), drop_vl);

  std::bitset<16> weighted;
  for (const auto& entry : items_of(port.qos->arbitration_low + ',' + port.qos->arbitration_high))
    weighted.set(parse_number(entry.substr(0, entry.find(':'))).value_or(drop_vl) % 16);
  // A port with one VL does not arbitrate.
  if (lanes.operational == 1) weighted.set();
  if (weighted.none() && lanes.vls == decltype(lanes.vls){}) return std::nullopt;
  for (size_t sl = 0; sl < mapping.size(); ++sl)
    lanes.open[sl] = lanes.vls[sl] < lanes.operational && weighted[lanes.vls[sl]];
  return lanes;
}

}  // namespace

std::string PortLanes::why_closed(unsigned sl) const {
  const char* which = "has no weight";
  if (vls[sl] >= operational) which = vls[sl] == drop_vl ? "drops packets" : "is not operational";
  return fmt::format("{} map SL {} to VL {}, which {}", on_switch ? "switch ports" : "adapters", sl,
                     vls[sl], which);
}

RecordedLanes::RecordedLanes(const Inventory& fabric) : fabric_(fabric) {
  for (const RecordedNode& node : fabric.nodes) {
    for (const RecordedPort& port : node.ports) {
      const auto lanes = port.qos ? lanes_in(port, node.is_switch()) : std::nullopt;
      if (!lanes) continue;
      const PortLanes* kept = &sampled_.emplace(&port, *lanes).first->second;
      for (const unsigned vls : {lanes->operational, 0U}) {
        // A port that has only just come up has no weights yet, and must not stand for the others.
        const PortLanes*& kind = kinds_[{node.is_switch(), vls}];
        if (!kind || (kind->open.none() && kept->open.any())) kind = kept;
      }
      if (node.is_switch() && port.peer && fabric.owner(*port.peer).is_switch())
        trunks_.push_back(kept);
    }
  }
}

bool RecordedLanes::sm_manages_qos() const {
  return fabric_.sa && (fabric_.sa->mask2 & sa_capability2::qos) != 0;
}

const PortLanes* RecordedLanes::at(const RecordedPort& port, bool on_switch) const {
  if (const auto own = sampled_.find(&port); own != sampled_.end()) return &own->second;
  for (const unsigned vls : {operational_vls_of(port), 0U}) {
    if (const auto kind = kinds_.find({on_switch, vls}); kind != kinds_.end()) return kind->second;
  }
  return nullptr;
}

}  // namespace ibconform::intent
