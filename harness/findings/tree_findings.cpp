#include "harness/findings/tree_findings.h"

#include <deque>

namespace ibconform {
namespace {

// Follows one member's packet through the switches. If it reaches the others, and each switch on
// the way also sends back by the port that it came in by, every member reaches every other.
class Flood {
 public:
  Flood(Fabric& fabric, const routing::Graph& cables, const GroupTree& tree)
      : fabric_(fabric), cables_(cables), tree_(tree), sender_(tree.receivers.front()) {
    for (const routing::Port& port : cables.ports_of(cables.holder_of(sender_))) cross(port);
    for (; !waiting_.empty(); waiting_.pop_front()) forward(waiting_.front());
  }

  void require_reached(Lid member) {
    if (member != sender_ && !arrivals_.contains(member)) {
      return add("a member is cut off", member, "packets from " + fabric_.label(sender_).text(),
                 "no switch forwards them to it");
    }
    for (Lid at = member; at != sender_; at = arrivals_.at(at)->at.lid) {
      if (at == member) continue;
      if (!checked_.insert(at).second) return;
      const PortId entrance = arrivals_.at(at)->far;
      if (tree_.exits.contains(entrance)) continue;
      add("the tree is one-way", at, "port " + std::to_string(entrance.port) + " in its table",
          "packets come in by that port and do not go out by it");
    }
  }

  void forbid_hosts_but(const std::set<Lid>& members) {
    for (const auto& [lid, cable] : arrivals_) {
      if (cables_.ends()[cable->to].is_switch() || members.contains(lid)) continue;
      add("a non-member receives the group", lid, "no packets",
          "packets from " + fabric_.label(cable->at.lid).text());
    }
  }

  std::vector<Finding> findings;

 private:
  void cross(const routing::Port& cable) {
    if (cable.to == routing::none) return;
    const routing::End& next = cables_.ends()[cable.to];
    if (!arrivals_.emplace(next.lid, &cable).second) {
      return add("the tree has a loop", next.lid, "one copy of each packet",
                 "a second copy from " + fabric_.label(cable.at.lid).text());
    }
    if (next.is_switch()) waiting_.push_back(next.lid);
  }

  void forward(Lid at) {
    const PortId entrance = arrivals_.at(at)->far;
    for (const routing::Port& port : cables_.ports_of(cables_.holder_of(at))) {
      if (port.at.port != 0 && port.at != entrance && tree_.exits.contains(port.at)) cross(port);
    }
  }

  void add(std::string symptom, Lid where, std::string expected, std::string actual) {
    findings.push_back({.symptom = std::move(symptom),
                        .request = "the multicast tables for " + to_text(tree_.mgid) + " (MLID " +
                                   to_text(tree_.mlid) + ')',
                        .object = fabric_.label(where),
                        .expected = std::move(expected),
                        .actual = std::move(actual)});
  }

  Fabric& fabric_;
  const routing::Graph& cables_;
  const GroupTree& tree_;
  Lid sender_;
  std::map<Lid, const routing::Port*> arrivals_;  // The cable by which the packet came to each LID.
  std::deque<Lid> waiting_;
  std::set<Lid> checked_;
};

}  // namespace

std::vector<Finding> tree_findings(Fabric& fabric, const routing::Graph& cables,
                                   const GroupTree& tree) {
  Flood flood(fabric, cables, tree);
  for (const Lid receiver : tree.receivers) flood.require_reached(receiver);
  if (tree.members) flood.forbid_hosts_but(*tree.members);
  return flood.findings;
}

}  // namespace ibconform
