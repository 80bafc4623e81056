// The load on each link, and the credit loop if there is one. A small fabric is drawn with its
// cables; a large one as a card for each switch, with a cell for each link that leaves it. A narrow
// screen always gets the cards, and the loop as a list.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numbers>
#include <set>

#include "harness/base/text.h"
#include "harness/findings/route_findings.h"
#include "harness/routing/route_report.h"
#include "reports/html/labels.h"
#include "reports/html/sections.h"

namespace ibconform {
namespace {

using routing::Graph;
using routing::Port;

constexpr double drawing_width = 1200;
constexpr double card_width = 113;
constexpr double card_height = 18;
constexpr double cell_pitch = 7;
constexpr double cell_size = cell_pitch - 1;
constexpr size_t letters_on_a_card = 13;
constexpr size_t letters_above_cells = 40;
constexpr size_t cards_in_a_row = 10;
constexpr size_t cells_in_a_row = 16;
constexpr size_t most_wired_links = 400;
constexpr size_t most_on_a_circle = 24;
// A browser takes seconds to lay out more. The JSON report has the rest.
constexpr size_t most_cells = 60'000;
constexpr int shades = 4;

struct Spot {
  double x = 0;
  double y = 0;
};

// What is drawn later hides what was drawn before.
struct Layers {
  Element below, wires, above;
};

Spot between(Spot from, Spot to, double part) {
  return {from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part};
}

double oval_height(size_t count) { return std::max(260.0, 28.0 * static_cast<double>(count)); }

Spot on_oval(size_t place, size_t count) {
  const double angle =
      2 * std::numbers::pi * static_cast<double>(place) / static_cast<double>(count);
  const double radius = oval_height(count) / 2 - card_height;
  return {drawing_width / 2 + std::min(2.4 * radius, 520.0) * std::sin(angle),
          oval_height(count) / 2 - radius * std::cos(angle)};
}

Element add_line(Element parent, const std::string& classes, Spot from, Spot to) {
  return parent.add("path", classes)
      .set("d", fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", from.x, from.y, to.x, to.y));
}

Element add_box(Element parent, const std::string& classes, Spot corner, Spot size) {
  return parent.add("rect", classes)
      .set("x", corner.x)
      .set("y", corner.y)
      .set("width", size.x)
      .set("height", size.y);
}

Element add_drawing(Element figure, const char* label) {
  return figure.add("svg", "when-wide").set("role", "group").set("aria-label", label);
}

void set_height(Element svg, double height) {
  svg.set("viewBox", fmt::format("0 0 {} {}", drawing_width, height));
}

class RoutePicture {
 public:
  explicit RoutePicture(const RouteReport& routes)
      : graph_(routes.graph), figures_(routes.figures), loop_(routes.loop()) {
    for (const routing::LoopStep& step : loop_) looping_.insert(step.from);
    std::map<Guid, std::string> names;
    for (const routing::End& end : std::span(graph_.ends()).first(graph_.switch_count()))
      names.emplace(end.guid, end.name);
    short_labels_ = labels_for(names, letters_on_a_card);
    long_labels_ = labels_for(names, letters_above_cells);
  }

  void draw_loop(Element parent) const {
    if (loop_.empty()) return;
    const Element figure = parent.add("figure").set("id", "loop");
    figure.add("figcaption")
        .text("The credit loop. Each link waits for room in the next, and the last in the first.");
    const Element list = figure.add("ol", "when-narrow");
    const Element svg = add_drawing(figure, "The credit loop");
    const Element lines = svg.add("g");
    for (size_t index = 0; index < loop_.size(); ++index) {
      const routing::LoopStep& step = loop_[index];
      list.add("li").text(
          fmt::format("{} to {}, VL {}", label_of(step.from), label_of(step.to), step.lane));
      const Spot from = on_oval(index, loop_.size());
      const Spot to = on_oval(index + 1, loop_.size());
      const Spot middle = between(from, to, 0.5);
      add_line(lines, "waits", from, to).add("title").text(link_name(graph_, step.from));
      lines.add("path", "arrow")
          .set("d", "M-7 -6L7 0L-7 6Z")
          .set("transform",
               fmt::format("translate({:.1f} {:.1f}) rotate({:.0f})", middle.x, middle.y,
                           std::atan2(to.y - from.y, to.x - from.x) * 180 / std::numbers::pi));
      const double side = std::round(std::clamp(middle.x - drawing_width / 2, -1.0, 1.0));
      lines.add("text")
          .set("x", middle.x + 14 * side)
          .set("y", middle.y + (middle.y < oval_height(loop_.size()) / 2 ? -8 : 20))
          .set("text-anchor", std::array{"end", "middle", "start"}.at(std::lround(side) + 1))
          .text(fmt::format("port {} to {}, VL {}", step.from.port, step.to.port, step.lane));
      draw_switch(svg, graph_.holder_of(step.from.lid), from);
    }
    set_height(svg, oval_height(loop_.size()));
  }

  void draw_load(Element parent) const {
    if (figures_.busiest == routing::none) return;
    const std::vector<std::vector<int>> tiers = switches_by_tier();
    const size_t widest = std::ranges::max(tiers, {}, &std::vector<int>::size).size();
    const bool wired = figures_.links <= most_wired_links &&
                       widest <= (tiers.size() == 1 ? most_on_a_circle : cards_in_a_row);
    const Element figure = parent.add("figure").set("id", "link-load");
    const Element key = figure.add("figcaption");
    draw_key(key, wired);
    if (wired) {
      key.add("span", "when-wide")
          .text("The half of a cable at a switch is the link that leaves it.");
      draw_wires(add_drawing(figure, "The load on links"), tiers);
    }
    key.add("span", wired ? "when-narrow" : "")
        .text("Under each switch is a cell for each link that leaves it.");
    key.add("span", "on-screen").text(" Point at a link for its load.");
    draw_cells(figure.add("div", wired ? "when-narrow" : ""), tiers);
  }

 private:
  // From the top down, each in order of name. A leaf has at least a quarter of the most hosts.
  std::vector<std::vector<int>> switches_by_tier() const {
    size_t most = 0;
    for (int at = 0; at < graph_.switch_count(); ++at)
      most = std::max(most, graph_.hosts_on(at).size());
    std::vector<int> leaves;
    for (int at = 0; at < graph_.switch_count(); ++at) {
      if (graph_.hosts_on(at).size() * 4 >= most) leaves.push_back(at);
    }
    const std::vector<int> distances = graph_.distances_from(leaves);
    std::vector<std::vector<int>> tiers(std::ranges::max(distances) + 1);
    for (int at = 0; at < graph_.switch_count(); ++at) {
      tiers[tiers.size() - 1 - std::max(distances[at], 0)].push_back(at);
    }
    for (std::vector<int>& tier : tiers) {
      std::ranges::stable_sort(tier, [&](int one, int other) {
        return strverscmp(graph_.ends()[one].name.c_str(), graph_.ends()[other].name.c_str()) < 0;
      });
    }
    return tiers;
  }

  std::string label_of(PortId hop) const {
    return fmt::format("{} port {}", long_labels_.at(graph_.ends()[graph_.holder_of(hop.lid)].guid),
                       hop.port);
  }

  const Port& busiest() const { return graph_.ports()[figures_.busiest]; }

  void draw_key(Element key, bool wired) const {
    key.add("span", "key load0").text("idle");
    for (int shade = 1; shade <= shades; ++shade) {
      key.add("span", fmt::format("key load{}", shade))
          .text(fmt::format("up to {}%", 100 * shade / shades));
    }
    key.text(" of the busiest link's load for its speed.");
    const Element marks = key.add("p");
    if (!loop_.empty()) marks.add("span", "key looping").text("in the credit loop");
    marks.text(" ").add("span", "key busiest").text("the busiest link:");
    marks.text(" ");
    (wired ? marks : marks.add("a").set("href", "#busiest-link"))
        .text(fmt::format("{} to {}", label_of(busiest().at), label_of(busiest().far)));
    marks.text(fmt::format(", with {:.0f} pairs.", load_on(busiest())));
  }

  double load_on(const Port& port) const { return figures_.load[&port - graph_.ports().data()]; }

  std::string classes_of(const Port& port) const {
    const double part =
        load_on(port) / graph_.capacity(port) / (load_on(busiest()) / graph_.capacity(busiest()));
    return fmt::format("link load{:.0f}", std::ceil(part * shades));
  }

  void describe(Element shape, const Port& port) const {
    shape.add("title").text(
        fmt::format("{}: {:.0f} pairs", link_name(graph_, port.at), load_on(port)));
  }

  // The keyboard reaches each switch in the picture of the fabric.
  static Element add_switch_link(Element parent, const routing::End& end) {
    return parent.add("a", "hop").set("href", "#node=" + to_text(end.guid)).set("tabindex", "-1");
  }

  void draw_switch(Element svg, int at, Spot centre) const {
    const routing::End& end = graph_.ends()[at];
    const Element group = add_switch_link(svg, end);
    group.add("title").text(fmt::format("{} ({}), {}", end.name, to_text(end.guid),
                                        count_of(graph_.hosts_on(at).size(), "host")));
    const Spot corner{centre.x - card_width / 2, centre.y - card_height / 2};
    add_box(group, "", corner, {card_width, card_height});
    group.add("text")
        .set("x", corner.x + 4)
        .set("y", corner.y + 13)
        .text(short_labels_.at(end.guid));
  }

  void draw_wires(Element svg, const std::vector<std::vector<int>>& tiers) const {
    constexpr double tier_pitch = 170;
    std::vector<Spot> centres(graph_.switch_count());
    for (size_t tier = 0; tier < tiers.size(); ++tier) {
      const size_t count = tiers[tier].size();
      for (size_t place = 0; place < count; ++place) {
        centres[tiers[tier][place]] =
            tiers.size() == 1 ? on_oval(place, count)
                              : Spot{drawing_width * (static_cast<double>(place) + 0.5) /
                                         static_cast<double>(count),
                                     tier_pitch * static_cast<double>(tier) + 2 * card_height};
      }
    }
    std::map<std::pair<int, int>, std::vector<const Port*>> bundles;
    for (const Port& port : graph_.ports()) {
      if (port.trunk && port.owner < port.to) bundles[{port.owner, port.to}].push_back(&port);
    }
    const Layers layers{svg.add("g"), svg.add("g"), svg.add("g")};
    for (const auto& [ends, ports] : bundles) {
      draw_bundle(layers, ports, centres[ends.first], centres[ends.second], tiers.size() > 1);
    }
    for (int at = 0; at < graph_.switch_count(); ++at) draw_switch(svg, at, centres[at]);
    set_height(svg, tiers.size() == 1
                        ? oval_height(tiers[0].size())
                        : tier_pitch * static_cast<double>(tiers.size() - 1) + 4 * card_height);
  }

  // Parallel cables spread apart in the middle, and those within a tier bend clear of it.
  void draw_bundle(const Layers& layers, const std::vector<const Port*>& ports, Spot one,
                   Spot other, bool tiered) const {
    const double length = std::hypot(other.x - one.x, other.y - one.y);
    const auto count = static_cast<double>(ports.size());
    Spot centre = between(one, other, 0.5);
    if (tiered && one.y == other.y) centre.y += 1.5 * card_height;
    double place = -(count - 1) / 2;
    for (const Port* port : ports) {
      const double aside = place++ * std::min(8.0, 60 / count) / length;
      const Spot middle{centre.x - (other.y - one.y) * aside, centre.y + (other.x - one.x) * aside};
      draw_wire(layers, *port, one, middle);
      draw_wire(layers, graph_.ports()[port->peer], other, middle);
    }
  }

  void draw_wire(const Layers& layers, const Port& port, Spot from, Spot to) const {
    const bool is_busiest = &port == &busiest();
    if (looping_.contains(port.at)) add_line(layers.below, "looping", from, to);
    describe(add_line(is_busiest ? layers.above : layers.wires,
                      classes_of(port) + (is_busiest ? " thick" : ""), from, to),
             port);
    if (is_busiest) draw_diamond(layers.above, between(from, to, 0.75), 9);
  }

  void draw_diamond(Element parent, Spot centre, double radius) const {
    describe(parent.add("path", "busiest")
                 .set("d", fmt::format("M{0:.1f} {1:.1f}m-{2} 0l{2} -{2}l{2} {2}l-{2} {2}Z",
                                       centre.x, centre.y, radius)),
             busiest());
  }

  // Returns how many cells it drew.
  size_t draw_card(Element card, int at) const {
    const routing::End& end = graph_.ends()[at];
    add_switch_link(card, end).text(long_labels_.at(end.guid));
    const Element svg = card.add("svg").set("aria-hidden", "true");
    const Element boxes = svg.add("g");
    size_t cells = 0;
    double bottom = 0;
    for (const Port& port : graph_.ports_of(at)) {
      if (!port.trunk) continue;
      const size_t row = cells / cells_in_a_row;
      const Spot corner{cell_pitch * static_cast<double>(cells++ % cells_in_a_row) + 1,
                        cell_pitch * static_cast<double>(row) + 2};
      const std::string classes = classes_of(port) + (looping_.contains(port.at) ? " looping" : "");
      describe(add_box(boxes, classes, corner, {cell_size, cell_size}), port);
      if (&port == &busiest()) {
        draw_diamond(svg, {corner.x + cell_size / 2, corner.y + cell_size / 2}, cell_size - 1);
        card.set("id", "busiest-link")
            .add("span", "key busiest")
            .text(fmt::format("port {}", port.at.port));
      }
      bottom = corner.y + cell_pitch;
    }
    svg.set("viewBox", fmt::format("0 0 {} {}", card_width, bottom + 1));
    return cells;
  }

  void draw_cells(Element parent, const std::vector<std::vector<int>>& tiers) const {
    size_t cells = 0;
    for (const std::vector<int>& tier : tiers) {
      const Element cards = parent.add("div", "cards");
      for (const int at : tier) {
        if (cells < most_cells || at == busiest().owner)
          cells += draw_card(cards.add("div", "card"), at);
      }
    }
    if (cells < figures_.links) {
      parent.add("p", "note")
          .text(fmt::format("{} more links are in the JSON report.", figures_.links - cells));
    }
  }

  const Graph& graph_;
  const routing::Figures& figures_;
  std::vector<routing::LoopStep> loop_;
  std::set<PortId> looping_;
  std::map<Guid, std::string> short_labels_, long_labels_;
};

}  // namespace

void draw_routes(Element parent, const RouteReport& routes) {
  const RoutePicture picture(routes);
  picture.draw_loop(parent);
  picture.draw_load(parent);
}

}  // namespace ibconform
