// Each switch is a card with its hosts in a tray under it, so 10,000 nodes need no 10,000 lines.
// The browser lays the cards out, so their labels keep their size on any screen.
#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "reports/html/fabric_map.h"
#include "reports/html/labels.h"

namespace ibconform {
namespace {

constexpr size_t most_named_hosts = 72;
constexpr size_t most_letters_on_a_card = 40;
// Cables are drawn while each tier fits in one row: of a wide screen, or of a sheet of paper.
constexpr size_t most_in_a_wide_row = 14;
constexpr size_t most_in_a_narrow_row = 6;
constexpr size_t most_cables_listed = 60;

std::string class_of(Trouble trouble) {
  return std::array{"", "accepted", "minor", "consequence", "finding"}.at(raw(trouble));
}

const char* words_for(Trouble trouble) {
  return std::array{"", "accepted change", "warning", "affected by a finding", "finding"}.at(
      raw(trouble));
}

std::string tier_name(size_t tier, size_t tiers) {
  if (tiers == 1) return "One tier";
  if (tier > 2) return fmt::format("Tier {}", tier + 1);
  return std::array{"Leaves", "Spines", "Cores"}.at(tier);
}

class Picture {
 public:
  explicit Picture(const FabricMap& map)
      : map_(map), hosts_(map.hosts_by_switch()), tiers_(map.tiers()) {
    const size_t hosts =
        std::ranges::count_if(map.nodes, [](const auto& node) { return !node.second.is_switch; });
    name_hosts_ = hosts <= most_named_hosts;
    std::map<Guid, std::string> names;
    for (const auto& [guid, node] : map.nodes) {
      numbers_.emplace(guid, numbers_.size());
      if (node.is_switch || name_hosts_) names.emplace(guid, node.name);
    }
    labels_ = labels_for(names, most_letters_on_a_card);
    for (size_t tier = 0; tier < tiers_.size(); ++tier) {
      const size_t count = tiers_[tier].size();
      widest_ = std::max(widest_, count);
      for (size_t index = 0; index < count; ++index) {
        places_[tiers_[tier][index]] = {tier, (2000 * index + 1000) / (2 * count)};
      }
    }
  }

  void draw(Element figure) {
    const Element fabric = figure.add("div", name_hosts_ ? "named" : "").set("id", "picture");
    fabric.set("role", "group").set("aria-label", "The fabric by tier");
    if (wired()) fabric.set("data-wired", widest_ <= most_in_a_narrow_row ? "narrow" : "wide");
    for (size_t tier = tiers_.size(); tier-- > 0;) {
      if (wired()) draw_cables_above(fabric, tier);
      draw_tier(fabric, tier);
    }
    if (const std::vector<Guid>& strays = hosts_[Guid{}]; !strays.empty()) {
      fabric.add("h3", "caption").text("On no known switch: " + count_of(strays.size(), "host"));
      draw_hosts(fabric.add("div", "strays"), strays);
    }
    list_troubled_cables(fabric);
  }

 private:
  struct Place {
    size_t tier;
    size_t x;  // In thousandths of the width.
  };

  bool wired() const { return widest_ <= most_in_a_wide_row; }

  void draw_tier(Element fabric, size_t tier) {
    const std::vector<Guid>& switches = tiers_[tier];
    size_t hosts = 0;
    for (const Guid guid : switches) hosts += hosts_[guid].size();
    const Element caption = fabric.add("h3", "caption").text(tier_name(tier, tiers_.size()) + ": ");
    caption.add("span").text(count_of(switches.size(), "switch", "switches"));
    if (hosts > 0) caption.text(", ").add("span").text(count_of(hosts, "host"));
    const Element cards = fabric.add("div", tier > 0 ? "cards upper" : "cards");
    for (const Guid guid : switches) {
      const Element card = cards.add("div", "card");
      draw_node(card, guid);
      draw_hosts(card, hosts_[guid]);
    }
  }

  void draw_hosts(Element card, const std::vector<Guid>& hosts) {
    if (hosts.empty()) return;
    Trouble worst = Trouble::none;
    for (const Guid host : hosts) worst = std::max(worst, map_.nodes.at(host).trouble);
    const Element tray =
        card.add("div", worst == Trouble::none ? "tray" : "tray has-" + class_of(worst));
    for (const Guid host : hosts) draw_node(tray, host);
  }

  // The script makes the nodes reachable by keyboard.
  void draw_node(Element parent, Guid guid) {
    const FabricMap::Node& node = map_.nodes.at(guid);
    std::string classes = node.is_switch ? "node switch" : "node";
    std::string title = node.name;
    if (node.trouble != Trouble::none) {
      classes += ' ' + class_of(node.trouble);
      title += fmt::format(", {}", words_for(node.trouble));
    }
    if (node.gone) {
      classes += " gone";
      title += ", gone";
    }
    const Element button = parent.add("button", classes).set("title", title).set("tabindex", "-1");
    button.set("value", std::to_string(numbers_.at(guid)));
    if (labels_.contains(guid)) button.text(labels_.at(guid));
  }

  Trouble trouble_of(Guid one, Guid other) const {
    const auto cable = map_.troubled_cables.find(std::minmax(one, other));
    if (cable != map_.troubled_cables.end()) return cable->second;
    // The cables of a switch that is gone went with it.
    const auto loss = [&](Guid end) {
      return map_.nodes.at(end).gone ? map_.nodes.at(end).trouble : Trouble::none;
    };
    return std::max(loss(one), loss(other));
  }

  // A line to the tier above, or an arc between two switches of this one.
  void draw_cables_above(Element fabric, size_t tier) {
    std::multimap<Trouble, std::string> shapes;  // The worst are drawn last, on top.
    for (const Guid guid : tiers_[tier]) {
      const size_t x = places_.at(guid).x;
      for (const Guid other : map_.nodes.at(guid).neighbours) {
        const auto far = places_.find(other);
        if (far == places_.end()) continue;
        const auto [far_tier, far_x] = far->second;
        if (far_tier == tier + 1) {
          shapes.emplace(trouble_of(guid, other), fmt::format("M{} 100L{} 0", x, far_x));
        } else if (far_tier == tier && x < far_x) {
          shapes.emplace(trouble_of(guid, other),
                         fmt::format("M{} 100Q{} {} {} 100", x, (x + far_x) / 2,
                                     60 - static_cast<int>(far_x - x) / 7, far_x));
        }
      }
    }
    if (shapes.empty()) return;
    const Element band = fabric.add("svg", "cables").set("viewBox", "0 0 1000 100");
    band.set("preserveAspectRatio", "none").set("aria-hidden", "true");
    for (const auto& [trouble, shape] : shapes) {
      band.add("path", trouble == Trouble::none ? "" : "troubled " + class_of(trouble))
          .set("d", shape);
    }
  }

  // For where no cables are drawn.
  void list_troubled_cables(Element fabric) const {
    std::vector<std::string> names;
    for (const auto& [cable, trouble] : map_.troubled_cables) {
      if (map_.nodes.at(cable.first).is_switch && map_.nodes.at(cable.second).is_switch)
        names.push_back(labels_.at(cable.first) + " to " + labels_.at(cable.second));
    }
    if (names.empty()) return;
    fabric.add("p", "note cable-list")
        .text("Changed cables between switches: " + list_of(names, most_cables_listed) + '.');
  }

  const FabricMap& map_;
  std::map<Guid, std::vector<Guid>> hosts_;
  std::vector<std::vector<Guid>> tiers_;
  std::map<Guid, size_t> numbers_;  // In the directory.
  std::map<Guid, Place> places_;
  std::map<Guid, std::string> labels_;
  size_t widest_ = 0;
  bool name_hosts_ = false;
};

// Only of the marks that the picture has.
void add_key(Element key, const FabricMap& map) {
  std::set<Trouble, std::greater<>> troubles;
  bool any_gone = false;
  for (const auto& [guid, node] : map.nodes) {
    if (node.trouble != Trouble::none) troubles.insert(node.trouble);
    any_gone = any_gone || node.gone;
  }
  for (const Trouble trouble : troubles) {
    key.add("span", "key " + class_of(trouble)).text(words_for(trouble));
  }
  if (any_gone) key.add("span", "key gone").text("gone");
  key.text(" Hosts are under their switch.");
  if (!troubles.empty())
    key.text(" A cable, or the frame around hosts, has the colour of its worst mark.");
}

}  // namespace

PageSection section_of(const FabricMap& map) {
  return {"fabric", "Fabric", [&map](Element section) {
            const Element figure = section.add("figure");
            add_key(figure.add("figcaption"), map);
            Picture(map).draw(figure);
            section.add("div").set("id", "directory").set("hidden", "").text(directory_of(map));
          }};
}

}  // namespace ibconform
