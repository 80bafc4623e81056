// Nodes that leave an SM's SMPs unanswered or refuse them, as busy or rebooting ones do.
#pragma once

#include <string_view>
#include <vector>

#include "tools/lab/model/names.h"
#include "tools/lab/process/packet.h"

namespace ibconform::lab {

struct SmpKind {
  uint8_t method;
  uint16_t attribute;

  bool operator==(const SmpKind&) const = default;
};

// From words such as Set and PortInfo. Throws UsageError.
SmpKind parse_smp_kind(std::string_view method, std::string_view attribute);

// It lasts from the first such SMP until an SM next begins to discover the fabric. One with SMInfo
// lasts until it is taken away, as a standby must discover the fabric in order to take over.
struct SmpTrouble {
  Guid node;
  SmpKind kind;
  bool is_refusal;
  bool has_struck = false;

  bool ends_with_sweep() const { return has_struck && kind.attribute != UMAD_SM_ATTR_SM_INFO; }
};

// The trouble that this SMP meets at that node, or null.
const SmpTrouble* strike(std::vector<SmpTrouble>& troubles, Guid node, Packet& smp);

}  // namespace ibconform::lab
