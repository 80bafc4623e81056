// The nodes and links of a fabric, before ports are chosen for them.
#pragma once

#include "tools/lab/drawing/shapes.h"

namespace ibconform::lab {

class Sketch {
 public:
  using Node = size_t;

  explicit Sketch(Dice& dice) : dice_(dice) {}

  Node add_switch() { return add(NodeType::switch_node); }
  Node add_host(Node at, NodeType type = NodeType::adapter);
  // Cables with the same `ring` close a ring, which can spare any one of them.
  void link(Node one, Node other, std::optional<size_t> ring = {}) {
    links_.push_back({one, other, ring});
  }
  std::string guid_of(Node node) const { return to_text(nodes_[node].guid); }

  // Without `shuffled`, each node's ports are in the order of the calls of link().
  Lists wire(Blueprint& blueprint, bool shuffled) &&;

 private:
  struct Outline {
    NodeType type;
    Guid guid;
    uint8_t ports = 0;
  };

  struct Link {
    Node one;
    Node other;
    std::optional<size_t> ring;
  };

  Node add(NodeType type);
  RecordedNode built(Node node);

  Dice& dice_;
  std::vector<Outline> nodes_;
  std::vector<Link> links_;
};

}  // namespace ibconform::lab
