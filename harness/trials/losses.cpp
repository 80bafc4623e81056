#include "harness/trials/losses.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/inventory/lookup/node_names.h"

namespace ibconform {
namespace {

using routing::none;

class LossFinder {
 public:
  explicit LossFinder(const Intact& intact) : intact_(intact), graph_(intact.graph) {
    for (int end = 0; end < std::ssize(graph_.ends()); ++end) {
      const routing::End& each = graph_.ends()[end];
      const int at = each.is_switch() ? end : graph_.switch_of(end);
      if (at != none) switch_of_[address_of(end)] = at;
      if (at != none) all_.insert(address_of(end));
      if (!each.is_switch()) continue;
      ++uses_[full_name(end)];
      if (short_name(end) != full_name(end)) ++uses_[short_name(end)];
    }
  }

  std::vector<Loss> find() const {
    std::vector<Loss> losses;
    for (int at = 0; at < graph_.switch_count(); ++at) losses.push_back(of_switch(at));
    // Only a cable of a spanning tree can part the fabric.
    const std::set<int> spanning = parts_without(none, none).ways_in;
    for (int index = 0; index < std::ssize(graph_.ports()); ++index) {
      const routing::Port& port = graph_.ports()[index];
      if (!port.trunk || port.peer < index) continue;
      losses.push_back(of_cable(index, spanning.contains(index) || spanning.contains(port.peer)));
    }
    return losses;
  }

 private:
  struct Division {
    std::vector<int> part_of;  // By switch: the first of its part, or none.
    std::set<int> ways_in;     // The ports by which the search came to a switch.
  };

  PortAddress address_of(int end) const {
    const routing::End& each = graph_.ends()[end];
    return {each.node_guid, each.is_switch() ? uint8_t{0} : each.port};
  }

  const RecordedNode& node_of(int at) const { return intact_.fabric.owner(address_of(at)); }
  std::string full_name(int at) const { return shown_name(node_of(at), intact_.names); }
  std::string short_name(int at) const { return brief_name(node_of(at), intact_.names); }

  std::string name_of(int at, bool brief) const {
    if (brief && uses_.at(short_name(at)) == 1) return short_name(at);
    const std::string name = full_name(at);
    if (!name.empty() && uses_.at(name) == 1) return name;
    const std::string guid = to_text(node_of(at).guid);
    return brief || name.empty() ? guid : fmt::format("{} ({})", name, guid);
  }

  Division parts_without(int dead_switch, int cut_port) const {
    Division division{std::vector<int>(graph_.switch_count(), none)};
    for (int first = 0; first < graph_.switch_count(); ++first) {
      if (first == dead_switch || division.part_of[first] != none) continue;
      division.part_of[first] = first;
      for (std::vector<int> open{first}; !open.empty();) {
        const int at = open.back();
        open.pop_back();
        for (const routing::Port& port : graph_.ports_of(at)) {
          if (!port.trunk || port.to == dead_switch || division.part_of[port.to] != none) continue;
          if (port.peer == cut_port || graph_.ports()[port.peer].peer == cut_port) continue;
          division.part_of[port.to] = first;
          division.ways_in.insert(port.peer);
          open.push_back(port.to);
        }
      }
    }
    return division;
  }

  // The one with the most hosts, and of two such the one with the better SM. None without hosts.
  int largest_part(const std::vector<int>& part_of) const {
    std::map<int, std::pair<size_t, size_t>> weights;
    for (int at = 0; at < graph_.switch_count(); ++at) {
      if (part_of[at] != none && !graph_.hosts_on(at).empty())
        weights[part_of[at]].first += graph_.hosts_on(at).size();
    }
    for (size_t rank = intact_.sms.size(); rank-- > 0;) {
      const auto at = switch_of_.find(intact_.sms[rank]);
      if (at != switch_of_.end() && weights.contains(part_of[at->second]))
        weights[part_of[at->second]].second = intact_.sms.size() - rank;
    }
    if (weights.empty()) return none;
    return std::ranges::max_element(weights, {}, [](const auto& each) { return each.second; })
        ->first;
  }

  void add_damage(const Division& division, Loss& loss) const {
    const int largest = largest_part(division.part_of);
    for (const auto& [port, at] : switch_of_) {
      if (largest == none || division.part_of[at] != largest)
        loss.gone.insert(loss.gone.end(), port);
    }
    loss.failure.hosts = host_losses(intact_.fabric, intact_.hosts, intact_.names, all_, loss.gone);
    if (loss.gone.contains(intact_.sms[0])) find_heir(loss);
  }

  void find_heir(Loss& loss) const {
    std::vector<PortAddress> places = intact_.sms;
    for (int end = 0; !intact_.sms_are_known && end < std::ssize(graph_.ends()); ++end) {
      if (graph_.ends()[end].is_host()) places.push_back(address_of(end));
    }
    const auto heir = std::ranges::find_if(
        places, [&](PortAddress port) { return all_.contains(port) && !loss.gone.contains(port); });
    if (heir == places.end()) {
      loss.sm.reset();
      loss.failure.sm = SmFate::none_left;
      return;
    }
    loss.sm = *heir;
    if (intact_.sms_are_known) loss.failure.sm = SmFate::standby_takes_over;
  }

  Loss of_switch(int at) const {
    Loss loss{.at = address_of(at),
              .sm = intact_.sms[0],
              .failure = {.lost = name_of(at, false),
                          .brief = name_of(at, true),
                          .event = "power-off " + to_text(node_of(at).guid)}};
    for (const routing::Port& port : graph_.ports_of(at)) {
      if (port.trunk) loss.load += intact_.figures.load[port.peer];
    }
    add_damage(parts_without(at, none), loss);
    return loss;
  }

  Loss of_cable(int index, bool may_part) const {
    const routing::Port& port = graph_.ports()[index];
    const auto name = [&](bool brief) {
      return fmt::format("{}:{} to {}:{}", name_of(port.owner, brief), port.at.port,
                         name_of(port.to, brief), port.far.port);
    };
    const Guid node = node_of(port.owner).guid;
    Loss loss{.at = {node, port.at.port},
              .far = PortAddress{node_of(port.to).guid, port.far.port},
              .sm = intact_.sms[0],
              .failure = {.lost = name(false),
                          .brief = name(true),
                          .event = fmt::format("cut {}:{}", to_text(node), port.at.port)},
              .load = intact_.figures.load[index] + intact_.figures.load[port.peer]};
    if (may_part) add_damage(parts_without(none, index), loss);
    return loss;
  }

  const Intact& intact_;
  const routing::Graph& graph_;
  std::map<PortAddress, int> switch_of_;  // Of each end port.
  std::set<PortAddress> all_;
  std::map<std::string, size_t> uses_;  // Of the switches' names.
};

}  // namespace

std::vector<Loss> single_losses(const Intact& intact) { return LossFinder(intact).find(); }

}  // namespace ibconform
