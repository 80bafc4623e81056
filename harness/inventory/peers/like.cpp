#include "harness/inventory/peers/like.h"

#include <cctype>

#include "harness/wire/link.h"

namespace ibconform {

std::string family_of(std::string_view host) {
  std::string family;
  for (const char letter : host) {
    if (std::isdigit(static_cast<uint8_t>(letter)) == 0) {
      family += letter;
    } else if (!family.ends_with('#')) {
      family += '#';
    }
  }
  const auto word = std::ranges::adjacent_find(
      family, [](uint8_t a, uint8_t b) { return std::isalpha(a) != 0 && std::isalpha(b) != 0; });
  return word == family.end() ? family : std::string(word, family.end());
}

Model model_of(const RecordedNode& node) {
  return {node.settings.values[NodeRecord::device_id], node.port_count};
}

bool has_link(const RecordedPort& port) {
  return port.number != 0 && (port.peer || port.state > PortState::down);
}

double gbps_of(const RecordedPort& port) {
  const double lane = rate_of(Width::x4, port.speed).value_or(Rate{}).gbps() / 4;
  return lanes(port.width) * (port.fdr10 ? 10.3125 : lane);
}

std::string to_text(LinkMode link) { return link_text(link, " "); }

}  // namespace ibconform
