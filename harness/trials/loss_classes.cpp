// Colour refinement: in each round a switch or a host gets a new colour, for its own and those at
// the ends of its cables. Those that still share one have the same surroundings so far out.
#include <algorithm>
#include <cmath>

#include "harness/trials/losses.h"

namespace ibconform {
namespace {

using Signature = std::vector<size_t>;
using Colours = std::vector<size_t>;  // Of the switches, and then of the hosts.

size_t number_of(const Signature& signature, std::map<Signature, size_t>& known) {
  return known.try_emplace(signature, known.size()).first->second;
}

size_t speed_of(const routing::Port& port) { return std::lround(10 * port.gbps); }

class Colouring {
 public:
  explicit Colouring(const Intact& intact) : intact_(intact), graph_(intact.graph) {
    for (int at = 0; at < graph_.switch_count(); ++at) {
      vertex_of_[graph_.ends()[at].node_guid] = vertices_.size();
      vertices_.push_back({.marks = {graph_.hosts_on(at).empty() ? 0U : 1U}});
      add_marks({graph_.ends()[at].node_guid, 0}, vertices_.back());
    }
    for (int at = 0; at < graph_.switch_count(); ++at) {
      for (const routing::Port& port : graph_.ports_of(at)) {
        if (port.trunk) vertices_[at].cables.emplace_back(port.to, speed_of(port));
      }
      for (const int host : graph_.hosts_on(at)) add_host_port(host, at);
    }
  }

  // From the first, which knows no cable, to the one that no further round would change.
  std::vector<Colours> rounds() const {
    std::map<Signature, size_t> known;
    std::vector<Colours> all(1);
    for (const Vertex& vertex : vertices_)
      all[0].push_back(number_of({vertex.marks.begin(), vertex.marks.end()}, known));
    for (size_t count = 0; count != known.size();) {
      count = known.size();
      known.clear();
      Colours next;
      for (size_t index = 0; index < vertices_.size(); ++index)
        next.push_back(number_of(surroundings(index, all.back()), known));
      all.push_back(std::move(next));
    }
    return all;
  }

  Signature signature_of(const Loss& loss, const Colours& colours) {
    const size_t near = vertex_of_.at(loss.at.node);
    Signature signature{static_cast<size_t>(loss.failure.sm), loss.failure.hosts.cut_off.size(),
                        loss.failure.hosts.rails_lost.size(), loss.load > 0 ? 1U : 0U};
    signature.push_back(number_of(marks_lost(loss), known_losses_));
    if (!loss.far) {
      signature.push_back(colours[near]);
      return signature;
    }
    const size_t far = vertex_of_.at(loss.far->node);
    const size_t parallel = std::ranges::count(vertices_[near].cables, far, &Cable::first);
    const routing::Port& port = graph_.ports()[graph_.exit(static_cast<int>(near), loss.at.port)];
    signature.insert(signature.end(),
                     {std::min(colours[near], colours[far]), std::max(colours[near], colours[far]),
                      parallel, speed_of(port)});
    return signature;
  }

 private:
  using Cable = std::pair<size_t, size_t>;  // The vertex at its far end, and its speed.
  struct Vertex {
    std::set<size_t> marks;
    std::vector<Cable> cables;
  };
  static constexpr size_t of_a_host = 2, of_the_master = 3, of_a_standby = 4, first_given = 5;

  void add_marks(PortAddress port, Vertex& vertex) const {
    if (std::ranges::count(intact_.sms, port) > 0)
      vertex.marks.insert(port == intact_.sms[0] ? of_the_master : of_a_standby);
    const auto given = intact_.marks.find(port.node);
    if (given == intact_.marks.end()) return;
    for (const size_t mark : given->second) vertex.marks.insert(first_given + mark);
  }

  // All the adapters of a host are one vertex, which so ties its leaves together.
  void add_host_port(int end, int leaf) {
    const routing::End& port = graph_.ends()[end];
    const RecordedHost* host = intact_.hosts.with_guid(port.node_guid);
    const auto [entry, is_new] = vertex_of_.try_emplace(
        host ? host->adapters[0].node->guid : port.node_guid, vertices_.size());
    vertex_of_[port.node_guid] = entry->second;
    if (is_new) vertices_.push_back({.marks = {of_a_host}});
    const size_t speed = speed_of(graph_.ports()[graph_.entrance(end)]);
    add_marks({port.node_guid, port.port}, vertices_[entry->second]);
    vertices_[entry->second].cables.emplace_back(leaf, speed);
    vertices_[leaf].cables.emplace_back(entry->second, speed);
  }

  // Of the hosts and switches that it takes away, and apart from those, of hosts that keep a port.
  Signature marks_lost(const Loss& loss) const {
    std::map<size_t, size_t> ports_lost;  // By vertex.
    for (const PortAddress port : loss.gone) {
      if (const auto found = vertex_of_.find(port.node); found != vertex_of_.end())
        ++ports_lost[found->second];
    }
    std::set<size_t> marks;
    for (const auto& [index, count] : ports_lost) {
      const Vertex& vertex = vertices_[index];
      const bool keeps_a_port = vertex.marks.contains(of_a_host) && count < vertex.cables.size();
      for (const size_t mark : vertex.marks) marks.insert(2 * mark + (keeps_a_port ? 1 : 0));
    }
    return {marks.begin(), marks.end()};
  }

  Signature surroundings(size_t index, const Colours& colours) const {
    std::vector<Cable> seen;
    for (const auto& [far, speed] : vertices_[index].cables) seen.emplace_back(colours[far], speed);
    std::ranges::sort(seen);
    Signature signature{colours[index]};
    for (const auto& [colour, speed] : seen) signature.insert(signature.end(), {colour, speed});
    return signature;
  }

  const Intact& intact_;
  const routing::Graph& graph_;
  std::vector<Vertex> vertices_;
  std::map<Guid, size_t> vertex_of_;
  std::map<Signature, size_t> known_losses_;
};

}  // namespace

std::vector<LossClass> classes_of(const Intact& intact, const std::vector<Loss>& losses,
                                  size_t most) {
  Colouring colouring(intact);
  const std::vector<Colours> rounds = colouring.rounds();
  std::vector<LossClass> all;
  const auto add_finest = [&](bool of_cables, size_t room) {
    std::map<Signature, LossClass> finest;
    for (const Colours& colours : rounds) {
      std::map<Signature, LossClass> classes;
      for (size_t index = 0; index < losses.size(); ++index) {
        if (losses[index].far.has_value() == of_cables)
          classes[colouring.signature_of(losses[index], colours)].push_back(index);
      }
      if (classes.size() > room && !finest.empty()) break;
      finest = std::move(classes);
    }
    for (auto& [signature, members] : finest) all.push_back(std::move(members));
  };
  // Switches are fewer and cost more, so they have first call.
  add_finest(false, most - most / 3);
  add_finest(true, most - std::min(most, all.size()));
  for (LossClass& members : all)
    std::ranges::stable_sort(members, std::greater(),
                             [&](size_t index) { return losses[index].load; });
  return all;
}

}  // namespace ibconform
