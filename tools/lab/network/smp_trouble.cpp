#include "tools/lab/network/smp_trouble.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/errors.h"
#include "harness/base/text.h"

namespace ibconform::lab {
namespace {

constexpr std::pair<std::string_view, uint16_t> smp_attribute_names[] = {
    {"NodeDescription", UMAD_SM_ATTR_NODE_DESC},
    {"NodeInfo", UMAD_SM_ATTR_NODE_INFO},
    {"SwitchInfo", UMAD_SM_ATTR_SWITCH_INFO},
    {"PortInfo", UMAD_SM_ATTR_PORT_INFO},
    {"P_KeyTable", UMAD_SM_ATTR_PKEY_TABLE},
    {"SLtoVL", UMAD_SM_ATTR_SLVL_TABLE},
    {"VLArb", UMAD_SM_ATTR_VL_ARB_TABLE},
    {"LFT", UMAD_SM_ATTR_LINEAR_FT},
    {"MFT", UMAD_SM_ATTR_MCAST_FT}};

}  // namespace

SmpKind parse_smp_kind(std::string_view method, std::string_view attribute) {
  const bool is_set = lower_case(method) == "set";
  if (!is_set && lower_case(method) != "get") throw UsageError("the method must be Get or Set");
  std::vector<std::string_view> names;
  for (const auto& [name, id] : smp_attribute_names) {
    if (lower_case(name) == lower_case(attribute)) {
      return {static_cast<uint8_t>(is_set ? UMAD_METHOD_SET : UMAD_METHOD_GET), id};
    }
    names.push_back(name);
  }
  throw UsageError(fmt::format("the attribute must be one of {}", fmt::join(names, ", ")));
}

const SmpTrouble* strike(std::vector<SmpTrouble>& troubles, Guid node, Packet& smp) {
  const SmpKind kind{smp.header().method, smp.attribute()};
  const auto found = std::ranges::find_if(
      troubles, [&](const SmpTrouble& each) { return each.node == node && each.kind == kind; });
  if (found == troubles.end() || !smp.is_smp()) return nullptr;
  found->has_struck = true;
  return &*found;
}

}  // namespace ibconform::lab
