#include "harness/inventory/topology.h"

#include <fmt/core.h>

#include <array>

#include "harness/base/text.h"

namespace ibconform::topology {
namespace {

constexpr std::array speed_names{"SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR"};

}  // namespace

std::optional<Link> parse_link(std::string_view text) {
  const std::string lower = lower_case(text);
  const size_t times = lower.find('x');
  if (times == std::string::npos) return std::nullopt;
  const uint64_t lanes = parse_number(std::string_view(lower).substr(0, times)).value_or(0);
  if (lanes != 1 && lanes != 2 && lanes != 4 && lanes != 8 && lanes != 12) return std::nullopt;
  for (size_t speed = 0; speed < speed_names.size(); ++speed) {
    if (lower.substr(times + 1) == lower_case(speed_names[speed])) {
      return Link{static_cast<unsigned>(lanes), static_cast<Speed>(speed)};
    }
  }
  return std::nullopt;
}

std::string to_string(Link link) {
  return fmt::format("{}x{}", link.lanes, speed_names.at(static_cast<size_t>(link.speed)));
}

std::vector<PortRef> Topology::ports() const {
  std::vector<PortRef> all;
  for (uint32_t node = 0; node < nodes.size(); ++node) {
    for (unsigned port = nodes[node].is_switch() ? 0 : 1; port < nodes[node].ports.size(); ++port) {
      all.push_back({node, static_cast<uint8_t>(port)});
    }
  }
  return all;
}

void Topology::connect(PortRef one, PortRef other, std::optional<Link> link) {
  at(one).peer = other;
  at(other).peer = one;
  at(one).link = at(other).link = link;
}

}  // namespace ibconform::topology
