// Each switch is a card with its hosts in a tray under it, so 5,000 nodes need no 5,000 lines.
#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "reports/html/fabric_map.h"
#include "reports/html/page.h"

namespace ibconform {
namespace {

constexpr double picture_width = 1200;
constexpr double row_height = 18;
constexpr double gap = 6;
constexpr double host_pitch = 11;
constexpr double letter_width = 6.8;
constexpr size_t most_named_hosts = 72;
constexpr size_t most_plain_cables = 200;

struct Point {
  double x;
  double y;
};

std::string class_of(Trouble trouble) {
  return std::array{"", "accepted", "minor", "consequence", "finding"}.at(raw(trouble));
}

// Managed switches call themselves "MF0;name:model/U1".
std::string_view without_model(std::string_view name) {
  if (!name.starts_with("MF0;")) return name;
  return name.substr(4, name.find(':') - 4);
}

// Names differ at either end, so the middle goes.
std::string shortened(std::string_view name, size_t most) {
  if (name.size() <= most) return std::string(name);
  const auto continues = [&](size_t at) { return (static_cast<uint8_t>(name[at]) & 0xc0) == 0x80; };
  size_t head = most / 2;
  size_t tail = name.size() - (most - 1) / 2;
  while (head > 0 && continues(head)) --head;
  while (tail < name.size() && continues(tail)) ++tail;
  return fmt::format("{}…{}", name.substr(0, head), name.substr(tail));
}

std::string tier_name(size_t tier, size_t tiers) {
  if (tiers == 1) return "Switches";
  if (tier > 2) return fmt::format("Tier {}", tier + 1);
  return std::array{"Leaves", "Spines", "Cores"}.at(tier);
}

class Picture {
 public:
  Picture(Element svg, const FabricMap& map)
      : map_(map),
        hosts_(map.hosts_by_switch()),
        behind_(svg.add("g")),
        cards_(svg.add("g")),
        in_front_(svg.add("g")) {
    const size_t hosts =
        std::ranges::count_if(map.nodes, [](const auto& node) { return !node.second.is_switch; });
    name_hosts_ = hosts <= most_named_hosts;
    card_width_ = name_hosts_ ? 164 : 113;

    const auto tiers = map.tiers();
    for (size_t tier = tiers.size(); tier-- > 0;) {
      draw_tier(tier_name(tier, tiers.size()), tiers[tier]);
    }
    draw_strays();
    draw_cables();
    svg.set("viewBox", fmt::format("0 0 {} {}", picture_width, bottom_ + gap));
  }

 private:
  void caption(const std::string& text) {
    bottom_ += bottom_ == 0 ? 14 : 40;
    cards_.add("text", "caption").set("x", 0.0).set("y", bottom_).text(text);
    bottom_ += gap;
  }

  void draw_tier(const std::string& name, std::span<const Guid> switches) {
    size_t hosts = 0;
    for (const Guid guid : switches) hosts += hosts_[guid].size();
    caption(fmt::format("{}: {}{}", name, count_of(switches.size(), "switch", "switches"),
                        hosts > 0 ? ", " + count_of(hosts, "host") : ""));
    const auto per_row = static_cast<size_t>(picture_width / (card_width_ + gap));
    const double pitch = picture_width / static_cast<double>(std::min(per_row, switches.size()));
    const double top_of_tier = bottom_;
    double top = top_of_tier;
    for (size_t index = 0; index < switches.size(); ++index) {
      if (index > 0 && index % per_row == 0) top = bottom_ + gap;
      const double left = pitch * static_cast<double>(index % per_row) + (pitch - card_width_) / 2;
      draw_named(switches[index], {left, top}, card_width_, "switch");
      bottom_ = std::max(bottom_, top + row_height);
      draw_hosts(hosts_[switches[index]], {left, top + row_height}, card_width_);
    }
  }

  void draw_strays() {
    const std::vector<Guid>& strays = hosts_[Guid{}];
    if (strays.empty()) return;
    caption("On no known switch: " + count_of(strays.size(), "host"));
    draw_hosts(strays, {1, bottom_}, picture_width - 2);
  }

  void draw_hosts(const std::vector<Guid>& hosts, Point corner, double width) {
    if (hosts.empty()) return;
    const Point pitch =
        name_hosts_ ? Point{card_width_ - 4, row_height + 2} : Point{host_pitch, host_pitch};
    const auto per_row = static_cast<size_t>((width - 3) / pitch.x);
    const size_t rows = (hosts.size() + per_row - 1) / per_row;
    const double height = pitch.y * static_cast<double>(rows) + 4;
    Trouble worst = Trouble::none;
    for (const Guid host : hosts) worst = std::max(worst, map_.nodes.at(host).trouble);
    box(cards_, corner, width, height)
        .set("class", worst == Trouble::none ? "tray" : "tray troubled " + class_of(worst));
    for (size_t index = 0; index < hosts.size(); ++index) {
      const size_t row = index / per_row;
      const Point at{corner.x + 3 + pitch.x * static_cast<double>(index % per_row),
                     corner.y + 3 + pitch.y * static_cast<double>(row)};
      if (name_hosts_) {
        draw_named(hosts[index], at, pitch.x - 2, "named");
      } else {
        draw_node(hosts[index], at, host_pitch - 2, host_pitch - 2, "");
      }
    }
    bottom_ = std::max(bottom_, corner.y + height);
  }

  static Element box(Element parent, Point corner, double width, double height) {
    return parent.add("rect")
        .set("x", corner.x)
        .set("y", corner.y)
        .set("width", width)
        .set("height", height);
  }

  Element draw_node(Guid guid, Point corner, double width, double height, std::string_view kind) {
    const FabricMap::Node& node = map_.nodes.at(guid);
    std::set<std::string> guids{to_text(guid)};
    for (const Guid port : node.port_guids) guids.insert(to_text(port));
    const Element group = cards_.add(
        "g", fmt::format("node {} {}{}", kind, class_of(node.trouble), node.gone ? " gone" : ""));
    group.set("data-guids", fmt::to_string(fmt::join(guids, " ")));
    group.add("title").text(
        fmt::format("{} ({}){}", node.name, to_text(guid), node.gone ? ", gone" : ""));
    box(group, corner, width, height);
    centres_[guid] = {corner.x + width / 2, corner.y + height / 2};
    return group;
  }

  void draw_named(Guid guid, Point corner, double width, std::string_view kind) {
    const auto letters = static_cast<size_t>((width - 4) / letter_width);
    draw_node(guid, corner, width, row_height, kind)
        .add("text")
        .set("x", corner.x + 4)
        .set("y", corner.y + 13)
        .text(short_name(map_.nodes.at(guid).name, letters));
  }

  // From edge to edge, or in an arc between two switches of one row.
  void draw_cable(Element layer, FabricMap::Cable cable, const std::string& classes) {
    Point upper = centres_.at(cable.first);
    Point lower = centres_.at(cable.second);
    if (upper.y > lower.y) std::swap(upper, lower);
    const double half = row_height / 2;
    layer.add("path", classes)
        .set("d", upper.y == lower.y ? fmt::format("M{:.0f} {:.0f}Q{:.0f} {:.0f} {:.0f} {:.0f}",
                                                   upper.x, upper.y - half, (upper.x + lower.x) / 2,
                                                   upper.y - 45, lower.x, lower.y - half)
                                     : fmt::format("M{:.0f} {:.0f}L{:.0f} {:.0f}", upper.x,
                                                   upper.y + half, lower.x, lower.y - half));
  }

  bool between_switches(FabricMap::Cable cable) const {
    return map_.nodes.at(cable.first).is_switch && map_.nodes.at(cable.second).is_switch;
  }

  void draw_cables() {
    std::vector<FabricMap::Cable> plain;
    for (const auto& [guid, node] : map_.nodes) {
      for (const Guid other : node.neighbours) {
        if (guid < other && between_switches({guid, other})) plain.emplace_back(guid, other);
      }
    }
    if (plain.size() > most_plain_cables) plain.clear();
    for (const FabricMap::Cable& cable : plain) draw_cable(behind_, cable, "cable");
    if (map_.troubled_cables.size() > most_plain_cables) return;
    for (const auto& [cable, trouble] : map_.troubled_cables) {
      if (between_switches(cable))
        draw_cable(in_front_, cable, "cable troubled " + class_of(trouble));
    }
  }

  const FabricMap& map_;
  std::map<Guid, std::vector<Guid>> hosts_;
  Element behind_;
  Element cards_;
  Element in_front_;
  bool name_hosts_ = false;
  double card_width_ = 0;
  double bottom_ = 0;
  std::map<Guid, Point> centres_;
};

}  // namespace

std::string short_name(std::string_view name, size_t most) {
  return shortened(without_model(name), most);
}

void draw_fabric(Element parent, const FabricMap& map) {
  const Element figure = parent.add("figure");
  const Element key = figure.add("figcaption");
  key.add("span", "key finding").text("finding");
  key.add("span", "key consequence").text("affected by one");
  key.add("span", "key minor").text("warning");
  key.add("span", "key accepted").text("accepted");
  key.add("span", "key gone").text("gone");
  key.text(
      " Hosts are under their switch. Point at a node for its name; click it for its findings.");
  const Picture picture(
      figure.add("svg").set("role", "img").set("aria-label", "The fabric by tier"), map);
}

}  // namespace ibconform
