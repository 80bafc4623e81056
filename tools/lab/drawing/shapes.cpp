#include "tools/lab/drawing/shapes.h"

#include <fmt/format.h>

#include "tools/lab/drawing/sketch.h"

namespace ibconform::lab {
namespace {

using Nodes = std::vector<Sketch::Node>;

struct Drawing {
  Dice dice;
  size_t fewest;
  size_t most;
  Sketch sketch{dice};
  Lists lists;

  bool fits(size_t switches) const { return switches >= fewest && switches <= most; }
};

// At least two. Engines that choose lanes have work only where most switches have one.
void scatter_hosts(Drawing& drawing, const Nodes& switches) {
  Dice& dice = drawing.dice;
  const unsigned crowding = switches.size() > 30 ? 0 : dice.one_of({0, 80});
  for (const Sketch::Node node : switches) {
    if (dice.percent(crowding)) drawing.sketch.add_host(node);
  }
  for (size_t left = 2 + dice.below(9); left > 0; --left) {
    const Sketch::Node host = drawing.sketch.add_host(dice.pick(switches));
    if (dice.percent(10)) drawing.sketch.link(host, dice.pick(switches));
  }
}

// A mesh or a torus, or some of each.
class GridDrawing {
 public:
  explicit GridDrawing(Drawing& drawing) : drawing_(drawing), dice_(drawing.dice) {
    do {
      for (size_t& length : size_) length = dice_.one_of({1, 1, 1, 2, 3, 3, 4, 4, 5, 5, 6, 7});
    } while (!drawing.fits(size_[0] * size_[1] * size_[2]));
    const unsigned wrapping = dice_.one_of({0, 70, 100, 100, 100, 100});
    for (size_t axis = 0; axis < 3; ++axis)
      wraps_[axis] = size_[axis] > 2 && dice_.percent(wrapping);
    while (switches_.size() < size_[0] * size_[1] * size_[2])
      switches_.push_back(drawing.sketch.add_switch());
  }

  void draw() {
    const unsigned doubling = dice_.one_of({0, 0, 0, 25});
    for (size_t axis = 0; axis < 3; ++axis) {
      for (const Sketch::Node from : switches_) {
        const auto to = beside(from, axis, true);
        const size_t ring = 3 * (from - place(from, axis) * stride(axis)) + axis;
        for (size_t cables = dice_.percent(doubling) ? 2 : 1; to && cables > 0; --cables)
          drawing_.sketch.link(from, *to, wraps_[axis] ? std::optional(ring) : std::nullopt);
      }
    }
    scatter_hosts(drawing_, switches_);
    describe_size();
    const Sketch::Node origin = dice_.pick(switches_);
    for (size_t seeds = dice_.one_of({1, 2, 2, 3, 7}); seeds > 0; --seeds) {
      describe_seed(dice_.pick(switches_), origin);
      if (seeds > 1) say("next_seed");
    }
  }

 private:
  size_t stride(size_t axis) const { return axis == 0 ? 1 : size_[axis - 1] * stride(axis - 1); }
  size_t place(Sketch::Node node, size_t axis) const { return node / stride(axis) % size_[axis]; }

  std::optional<Sketch::Node> beside(Sketch::Node node, size_t axis, bool onward) const {
    const size_t here = place(node, axis);
    if (!wraps_[axis] && here == (onward ? size_[axis] - 1 : 0)) return std::nullopt;
    const size_t there = (here + (onward ? 1 : size_[axis] - 1)) % size_[axis];
    return node + there * stride(axis) - here * stride(axis);
  }

  // A line of torus-2QoS.conf.
  void say(std::string line) { drawing_.lists["torus-line"].push_back(std::move(line)); }

  void describe_size() {
    const bool as_torus = dice_.percent(50);
    std::string line = as_torus ? "torus" : "mesh";
    for (size_t axis = 0; axis < 3; ++axis) {
      const bool is_marked = size_[axis] > 1 && (wraps_[axis] != as_torus || dice_.percent(30));
      line += fmt::format(" {}{}", size_[axis], !is_marked ? "" : wraps_[axis] ? "t" : "m");
    }
    say(line);
  }

  void describe_seed(Sketch::Node seed, Sketch::Node origin) {
    for (size_t axis = 0; axis < 3; ++axis) {
      if (size_[axis] == 1) continue;
      // A ring of four cannot be told from a square, so it takes both directions.
      const bool both = (size_[axis] == 4 && wraps_[axis]) || dice_.percent(25);
      const bool preferred = dice_.percent(50);
      for (const bool onward : {preferred, !preferred}) {
        const auto next = beside(seed, axis, onward);
        if (!next) continue;
        say(fmt::format("{}{}_link {} {}", "xyz"[axis], onward ? 'p' : 'm',
                        drawing_.sketch.guid_of(seed), drawing_.sketch.guid_of(*next)));
        if (!both) break;
      }
      const int zero = wraps_[axis] ? static_cast<int>(place(origin, axis)) : 0;
      say(fmt::format("{}_dateline {}", "xyz"[axis], zero - static_cast<int>(place(seed, axis))));
    }
  }

  Drawing& drawing_;
  Dice& dice_;
  std::array<size_t, 3> size_{};
  std::array<bool, 3> wraps_{};
  Nodes switches_;  // The first nodes of the sketch, so that a node's number gives its place.
};

// A fat tree of two to four tiers. Most have flaws.
class TreeDrawing {
 public:
  explicit TreeDrawing(Drawing& drawing)
      : drawing_(drawing), dice_(drawing.dice), flaws_(dice_.one_of({0, 8, 15, 30})) {
    do {
      tiers_.assign(dice_.one_of({2, 2, 3, 3, 3, 4}), {});
      for (Tier& tier : std::span(tiers_).subspan(1))
        tier = {dice_.one_of({1, 2, 2, 2, 3, 4}), 1 + dice_.below(3), dice_.one_of({1, 1, 2})};
    } while (!drawing.fits(switch_count()) || tiers_.back().subtrees == 1);
  }

  void draw() {
    for (const Sketch::Node root : subtree(tiers_.size() - 1))
      drawing_.lists["root-guid"].push_back(drawing_.sketch.guid_of(root));
    const size_t usual = tiers_[0].switches.size() > 6 ? 1 : 1 + dice_.below(3);
    for (const Sketch::Node leaf : tiers_[0].switches) {
      const bool is_odd = drawing_.lists["compute-guid"].size() > 1 && dice_.percent(2 * flaws_);
      for (size_t left = is_odd ? dice_.below(4) : usual; left > 0; --left)
        add_host(leaf, "compute");
    }
    for (const Tier& tier : tiers_) {
      for (const Sketch::Node node : tier.switches) {
        if (dice_.percent(flaws_)) add_host(node, "io");
        const Sketch::Node sibling = dice_.pick(tier.switches);
        if (sibling != node && dice_.percent(flaws_)) drawing_.sketch.link(node, sibling);
      }
    }
    if (dice_.percent(flaws_))
      drawing_.sketch.add_host(dice_.pick(tiers_[0].switches), NodeType::router);
  }

 private:
  struct Tier {
    size_t subtrees = 1;  // Under each of its switches.
    size_t parents = 1;   // In this tier, of each switch of the one below.
    size_t cables = 1;
    Nodes switches;
  };

  size_t switch_count() const {
    size_t count = 0;
    size_t tops = 1;
    for (const Tier& tier : tiers_) {
      tops *= tier.parents;
      count = count * tier.subtrees + tops;
    }
    return count;
  }

  Sketch::Node add_switch(Tier& tier) {
    return tier.switches.emplace_back(drawing_.sketch.add_switch());
  }

  void add_host(Sketch::Node at, const std::string& role) {
    drawing_.lists[role + "-guid"].push_back(drawing_.sketch.guid_of(drawing_.sketch.add_host(at)));
  }

  // Returns its top switches.
  Nodes subtree(size_t height) {
    Tier& tier = tiers_[height];
    if (height == 0) return {add_switch(tier)};
    std::vector<Nodes> below;
    while (below.size() < tier.subtrees) below.push_back(subtree(height - 1));
    Nodes tops;
    while (tops.size() < below[0].size() * tier.parents) {
      const Sketch::Node top = add_switch(tier);
      for (const Nodes& each : below) {
        // The first parent keeps its cables, so that the tree stays in one piece.
        const bool may_lack = tops.size() % tier.parents != 0 && &each != &below[0];
        for (size_t cable = 0; cable < tier.cables; ++cable) {
          if (!may_lack || !dice_.percent(flaws_))
            drawing_.sketch.link(each[tops.size() / tier.parents], top);
        }
      }
      tops.push_back(top);
    }
    return tops;
  }

  Drawing& drawing_;
  Dice& dice_;
  unsigned flaws_;  // In percent.
  std::vector<Tier> tiers_;
};

// Switches that are cabled by no plan, perhaps to themselves.
void draw_web(Drawing& drawing) {
  Dice& dice = drawing.dice;
  Sketch& sketch = drawing.sketch;
  Nodes switches{sketch.add_switch()};
  for (size_t left = drawing.fewest + dice.below(drawing.most - drawing.fewest + 1); left > 1;
       --left) {
    const Sketch::Node joined = dice.percent(60) ? switches.back() : dice.pick(switches);
    sketch.link(joined, switches.emplace_back(sketch.add_switch()));
  }
  for (size_t left = 1 + dice.below(switches.size()); left > 0; --left) {
    const std::array ends{dice.pick(switches), dice.pick(switches)};
    if (ends[0] != ends[1] || dice.percent(20)) sketch.link(ends[0], ends[1]);
  }
  scatter_hosts(drawing, switches);
  while (dice.percent(25)) sketch.add_host(dice.pick(switches), NodeType::router);
}

}  // namespace

Lists draw_shape(Blueprint& blueprint, std::string_view kind, size_t fewest_switches,
                 size_t most_switches, Dice dice) {
  Drawing drawing{dice, fewest_switches, most_switches};
  if (kind == "grid") {
    GridDrawing(drawing).draw();
  } else if (kind == "tree") {
    TreeDrawing(drawing).draw();
  } else if (kind == "web") {
    draw_web(drawing);
  } else {
    throw std::logic_error("there is no such shape");
  }
  drawing.lists.merge(std::move(drawing.sketch).wire(blueprint, drawing.dice.percent(60)));
  Lists& lists = drawing.lists;
  lists.try_emplace("root-guid", 1, drawing.dice.pick(lists["switch-guid"]));
  lists.try_emplace("compute-guid", lists["host-guid"]);
  return lists;
}

}  // namespace ibconform::lab
