#include "tools/lab/network/inbox.h"

#include <infiniband/mad.h>

namespace ibconform::lab {
namespace {

bool leaves_no_trace(Packet& mad) {
  if (!mad.is_smp()) return is_congestion_setting(mad);
  if (mad.attribute() == IB_ATTR_MLNX_EXT_PORT_INFO) return mad.is_set();
  return mad.header().method == UMAD_METHOD_TRAP_REPRESS || mad.attribute() == UMAD_SM_ATTR_SM_INFO;
}

}  // namespace

bool is_congestion_setting(Packet& mad) {
  return mad.header().mgmt_class == UMAD_CLASS_CONG_MGMT && mad.is_set();
}

void Inbox::note(const RecordedNode& node, uint8_t arrival, Packet& mad) {
  if (!leaves_no_trace(mad)) return;
  const PortAddress port{node.guid, node.is_switch() ? uint8_t{0} : arrival};
  last_[{port, mad.header().mgmt_class, mad.attribute(), mad.modifier()}] = mad;
}

std::optional<Packet> Inbox::last(const Slot& slot) const {
  const auto found = last_.find(slot);
  return found == last_.end() ? std::nullopt : std::optional(found->second);
}

void Inbox::clear(Guid node) {
  std::erase_if(last_, [&](const auto& entry) { return std::get<0>(entry.first).node == node; });
}

}  // namespace ibconform::lab
