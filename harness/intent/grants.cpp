#include "harness/intent/grants.h"

#include <fmt/format.h>

namespace ibconform::intent {
namespace {

constexpr size_t most_guids = 6;

std::string guids_of(const Inquiry& inquiry, std::span<const HostPort> ports,
                     const std::string& suffix) {
  if (ports.size() > most_guids) {
    return fmt::format("the {} port GUIDs of {}, which `-v` lists,{}", ports.size(),
                       inquiry.brief(ports), suffix.empty() ? "" : " each with `" + suffix + "`,");
  }
  std::vector<std::string> items;
  for (const HostPort& each : ports) items.push_back(to_text(each.port->guid) + suffix);
  return fmt::format("`{}`", fmt::join(items, ","));
}

}  // namespace

// Of two mentions of a port, OpenSM goes by the later.
std::string how_to_grant(const Inquiry& inquiry, std::span<const HostPort> ports, PKey key) {
  return fmt::format("In the partition file, add {} at the end of the members of {:#06x}.",
                     guids_of(inquiry, ports, fmt::format("={}", membership_word(key))),
                     partition_of(key));
}

std::string how_to_revoke(const Inquiry& inquiry, std::span<const HostPort> ports,
                          uint16_t partition) {
  return fmt::format("In the partition file, take {} out of the members of {:#06x}.",
                     guids_of(inquiry, ports, ""), partition);
}

}  // namespace ibconform::intent
