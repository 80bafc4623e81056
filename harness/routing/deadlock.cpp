#include "harness/routing/deadlock.h"

#include <algorithm>
#include <bitset>
#include <set>
#include <unordered_set>

#include "harness/routing/cycles.h"
#include "harness/routing/walk.h"

namespace ibconform::routing {
namespace {

constexpr int lane_count = 16;
constexpr int dropping_lane = 15;

enum class Scope { host_routes, hosts, all };  // The first is without multicast trees.

bool takes_part(const End& end, Scope scope) { return scope == Scope::all || end.is_host(); }

// A switch answers and sends traps, but it never talks to another unless one of them runs an SM.
bool is_passive(const End& end) { return end.is_switch() && !end.runs_sm; }

// The ends that send through each switch, hosts first.
std::vector<std::vector<int>> senders_by_switch(const Graph& graph, Scope scope) {
  std::vector<std::vector<int>> senders;
  for (int at = 0; at < graph.switch_count(); ++at) {
    senders.push_back(graph.hosts_on(at));
    if (scope != Scope::all) continue;
    for (const Port& port : graph.ports_of(at)) {
      if (port.to >= graph.switch_count() && !graph.ends()[port.to].is_host()) {
        senders[at].push_back(port.to);
      }
    }
    senders[at].push_back(at);
  }
  return senders;
}

// A set of pairs of links, of which the second starts where the first ends.
class Turns {
 public:
  explicit Turns(const Graph& graph) : exits_(graph.ports().size()) {}

  bool contains(int from, int to) const { return exits_[from][to % most_ports]; }
  void insert(int from, int to) { exits_[from][to % most_ports] = true; }

 private:
  // The indices of one switch's ports are in a row, so their remainders differ.
  static constexpr size_t most_ports = 256;
  std::vector<std::bitset<most_ports>> exits_;
};

// Calls turn(source, entrance, first, second) for the pairs of trunks that a group's packets take
// in a row. `entrance` is the port by which they came into the switch that `first` leaves.
template <class Turn>
void flood(const Graph& graph, const MulticastTree& tree, Scope scope, Turn turn) {
  if (scope == Scope::host_routes) return;
  std::map<int, std::vector<int>> trunks;
  std::map<int, int> sources;  // By entrance.
  for (const PortId hop : tree.exits) {
    const int index = graph.find(hop);
    if (index == none || graph.ports()[index].to == none) continue;
    const Port& port = graph.ports()[index];
    if (port.trunk) trunks[port.owner].push_back(index);
    if (!port.trunk && takes_part(graph.ends()[port.to], scope)) sources[index] = port.to;
  }
  std::vector<std::pair<int, int>> queue(sources.begin(), sources.end());
  for (size_t done = 0; done < queue.size(); ++done) {
    const auto [entrance, source] = queue[done];
    for (const int first : trunks[graph.ports()[entrance].owner]) {
      if (first == entrance) continue;
      const Port& port = graph.ports()[first];
      if (sources.emplace(port.peer, source).second) queue.emplace_back(port.peer, source);
      for (const int second : trunks[port.to]) {
        if (second != port.peer) turn(source, entrance, first, second);
      }
    }
  }
}

// The dependencies that there would be if all traffic shared one lane. A buffer is a port.
class OneLane {
 public:
  OneLane(const Graph& graph, Scope scope) : graph_(graph), scope_(scope), turns_(graph) {
    for (const std::vector<int>& senders : senders_by_switch(graph, scope)) {
      senders_.push_back(senders.empty() ? none : senders.front());
      const bool active = !senders.empty() && !is_passive(graph.ends()[senders.front()]);
      active_senders_.push_back(active ? senders.front() : none);
    }
  }

  void add_routes(const RoutesTo& routes, const End& destination, Lid lid) {
    if (!takes_part(destination, scope_)) return;
    sources_ = is_passive(destination) ? active_senders_ : senders_;
    if (graph_.plane_count() > 1 && !destination.is_host()) drop_other_planes(routes);
    for (size_t i = routes.order().size(); i-- > 0;) {
      const int at = routes.order()[i];
      const RoutesTo::Branch& branch = routes.from(at);
      if (sources_[at] == none || branch.trunks < 2 || is_broken(branch.end)) continue;
      if (sources_[branch.next] == none) sources_[branch.next] = sources_[at];
      add({branch.exit, routes.from(branch.next).exit, sources_[at], lid});
    }
  }

  std::vector<Dependency> finish() && {
    for (const auto& group : graph_.trees()) {
      flood(graph_, group.second, scope_, [&](int source, int, int first, int second) {
        add({first, second, source, group.first});
      });
    }
    return on_cycles(std::move(found_));
  }

 private:
  // A port with planes reaches a part of a switch by the plane that this is in.
  void drop_other_planes(const RoutesTo& routes) {
    for (int at = 0; at < graph_.switch_count(); ++at) {
      if (sources_[at] != none && graph_.has_planes(graph_.ends()[sources_[at]]) &&
          !graph_.share_a_plane(at, routes.from(at).last))
        sources_[at] = none;
    }
  }

  void add(const Dependency& dependency) {
    if (turns_.contains(dependency.from, dependency.to)) return;
    turns_.insert(dependency.from, dependency.to);
    found_.push_back(dependency);
  }

  const Graph& graph_;
  Scope scope_;
  Turns turns_;
  std::vector<int> senders_, active_senders_, sources_;
  std::vector<Dependency> found_;
};

template <class Visit>
void for_each_lid(const Graph& graph, Visit visit) {
  RoutesTo routes(graph);
  for (const End& end : graph.ends()) {
    if (graph.repeats_lids(end)) continue;
    for (unsigned offset = 0; offset < end.lid_count(); ++offset) {
      routes.follow(end.lid + offset);
      visit(routes, end, end.lid + offset);
    }
  }
}

std::vector<LoopStep> steps_of(const Graph& graph, const std::vector<Dependency>& cycle,
                               int buffers_per_port) {
  std::vector<LoopStep> steps;
  for (const Dependency& d : cycle) {
    const Port& port = graph.ports()[d.from / buffers_per_port];
    steps.push_back({port.at, port.far, graph.ends()[d.source].lid, d.destination, d.sl,
                     static_cast<uint8_t>(d.from % buffers_per_port)});
  }
  return steps;
}

// Puts questions to the oracle, within its budget.
class Inquiry {
 public:
  Inquiry(const Graph& graph, Lanes& lanes, const Oracle& oracle)
      : graph_(graph), lanes_(lanes), oracle_(oracle) {
    for (const End& end : graph.ends()) lids_ += end.lid_count();
  }

  // Both ask as much as the budget allows, and return whether that was all.
  bool learn_levels(std::span<const PathQuestion> wanted) {
    if (!oracle_.ask_levels) return true;
    std::vector<PathQuestion> questions;
    bool whole = true;
    for (PathQuestion question : wanted) {
      std::erase_if(question.destinations,
                    [&](Lid lid) { return levels(question.source, lid).has_value(); });
      if (question.destinations.empty()) continue;
      const size_t paths = graph_.ends()[graph_.holder_of(question.source)].lid_count() *
                           (question.destinations.size() == 1 ? 1 : lids_);
      whole = whole && spend(paths);
      if (whole) questions.push_back(std::move(question));
    }
    if (!questions.empty()) oracle_.ask_levels(questions, lanes_);
    return whole;
  }

  bool learn_maps(const std::set<PortId>& wanted) {
    if (!oracle_.ask_maps) return true;
    std::vector<PortId> exits;
    bool whole = true;
    for (const PortId exit : wanted) {
      if (lanes_.maps.contains(exit) || asked_.contains(exit)) continue;
      whole = whole && spend(0);
      if (whole) exits.push_back(exit);
    }
    asked_.insert(exits.begin(), exits.end());
    if (!exits.empty()) oracle_.ask_maps(exits, lanes_);
    return whole;
  }

  bool could_know(Lid source) const { return oracle_.ask_levels || lanes_.levels.contains(source); }

  std::optional<Levels> levels(Lid source, Lid destination) const {
    const auto known = lanes_.levels.find(source);
    if (known == lanes_.levels.end()) return {};
    const auto found = known->second.find(destination);
    return found == known->second.end() ? std::nullopt : std::optional(found->second);
  }

  int lane(int entrance, int exit, uint8_t sl) {
    if (const auto maps = lanes_.maps.find(graph_.ports()[exit].at); maps != lanes_.maps.end()) {
      const auto map = maps->second.find(graph_.ports()[entrance].at.port);
      if (map != maps->second.end()) return map->second[sl] % lane_count;
    }
    assumed_ = true;
    return sl % dropping_lane;
  }

  void economise() { paths_left_ = std::min(paths_left_, oracle_.max_paths / 10); }

  size_t requests() const { return requests_; }
  bool assumed() const { return assumed_; }

 private:
  bool spend(size_t paths) {
    if (requests_ == oracle_.max_requests || paths > paths_left_) return false;
    ++requests_;
    paths_left_ -= paths;
    return true;
  }

  const Graph& graph_;
  Lanes& lanes_;
  const Oracle& oracle_;
  std::set<PortId> asked_;
  size_t lids_ = 0, requests_ = 0;
  size_t paths_left_ = oracle_.max_paths;
  bool assumed_ = false;
};

// Puts the routes on cycles into their lanes. A buffer is now one lane of a port.
class LaneSearch {
 public:
  LaneSearch(const Graph& graph, Scope scope, Inquiry& inquiry)
      : graph_(graph), scope_(scope), inquiry_(inquiry), suspect_(graph) {}

  LoopSearch judge(std::vector<Dependency> suspects) {
    if (suspects.empty()) return {};
    for (const Dependency& d : suspects) suspect_.insert(d.from, d.to);
    const std::vector<Dependency> cycle = shortest_cycle(std::move(suspects));
    if (!close(cycle)) sweep();
    if (!loop_.empty()) return {LoopVerdict::loop, steps_of(graph_, loop_, lane_count)};
    return {verdict_, steps_of(graph_, cycle, 1)};
  }

 private:
  struct Passage {
    int source, entrance, first, second;
    Lid destination;
    Levels levels;
  };

  // Where lanes are not in use, the pairs of one cycle settle the matter.
  bool close(const std::vector<Dependency>& cycle) {
    std::vector<PathQuestion> questions;
    std::set<Lid> groups;
    for (const Dependency& d : cycle) {
      if (d.destination >= first_multicast_lid) {
        groups.insert(d.destination);
      } else {
        questions.push_back({graph_.ends()[d.source].lid, {d.destination}});
      }
    }
    for (const Lid mlid : groups) add_group(mlid);
    return !add_routes(questions);
  }

  // The hosts of one switch mostly share their SLs, so each switch has its turn before any has two.
  void sweep() {
    verdict_ = LoopVerdict::kept_apart;
    const std::vector<std::vector<Lid>> destinations = destinations_on_cycles();
    std::vector<std::pair<size_t, int>> sources;
    for (const std::vector<int>& senders : senders_by_switch(graph_, scope_)) {
      for (size_t i = 0; i < senders.size(); ++i) sources.emplace_back(i, senders[i]);
    }
    std::ranges::sort(sources);
    for (const auto& [mlid, tree] : graph_.trees()) add_group(mlid);

    std::vector<PathQuestion> questions;
    size_t batch = 4;
    for (const auto& [turn, source] : sources) {
      const End& end = graph_.ends()[source];
      const auto talks_to = [&](Lid lid) {
        return !is_passive(end) || !is_passive(graph_.ends()[graph_.holder_of(lid)]);
      };
      const std::vector<Lid>& lids = destinations[graph_.switch_of(source)];
      if (std::ranges::none_of(lids, talks_to)) continue;
      if (!inquiry_.could_know(end.lid)) {
        verdict_ = LoopVerdict::lanes_unknown;
        continue;
      }
      questions.push_back({end.lid});
      std::ranges::copy_if(lids, std::back_inserter(questions.back().destinations), talks_to);
      if (questions.size() < batch) continue;
      if (!add_routes(questions)) return;
      questions.clear();
      batch = std::min<size_t>(batch * 2, 32);
    }
    add_routes(questions);
  }

  // By the switch where they start.
  std::vector<std::vector<Lid>> destinations_on_cycles() const {
    std::vector<std::vector<Lid>> destinations(graph_.switch_count());
    std::vector<bool> on_cycle(graph_.switch_count());
    for_each_lid(graph_, [&](const RoutesTo& routes, const End& end, Lid lid) {
      if (!takes_part(end, scope_)) return;
      for (const int at : routes.order()) {
        const RoutesTo::Branch& branch = routes.from(at);
        on_cycle[at] = branch.trunks >= 2 && !is_broken(branch.end) &&
                       (on_cycle[branch.next] ||
                        suspect_.contains(branch.exit, routes.from(branch.next).exit));
        if (on_cycle[at]) destinations[at].push_back(lid);
      }
    });
    return destinations;
  }

  void add_group(Lid mlid) {
    const MulticastTree& tree = graph_.trees().at(mlid);
    flood(graph_, tree, scope_, [&](int source, int entrance, int first, int second) {
      if (!suspect_.contains(first, second)) return;
      if (!tree.sl) verdict_ = LoopVerdict::lanes_unknown;
      const Levels levels = tree.sl ? 1U << *tree.sl % level_count : 0;
      pass({source, entrance, first, second, mlid, levels});
    });
  }

  // Returns whether to go on.
  bool add_routes(std::span<const PathQuestion> questions) {
    bool in_budget = inquiry_.learn_levels(questions);
    for (const PathQuestion& question : questions) {
      for (const Lid lid : question.destinations) {
        const std::optional<Levels> levels = inquiry_.levels(question.source, lid);
        if (!levels) verdict_ = LoopVerdict::lanes_unknown;
        if (levels) add_route_of_each_plane(question.source, lid, *levels);
      }
    }
    if (inquiry_.learn_maps(exits_)) {
      for (const Passage& passage : passages_) add_dependencies(passage);
      passages_.clear();
      loop_ = shortest_cycle(found_);
    } else {
      in_budget = false;
    }
    if (!in_budget) verdict_ = LoopVerdict::over_budget;
    return in_budget && loop_.empty();
  }

  void add_route_of_each_plane(Lid source, Lid destination, Levels levels) {
    const std::span<const End> planes = graph_.planes_at(source);
    for (const End& plane : planes) {
      const int from = graph_.index_of(plane);
      // Only one of them is known to have a route that ends.
      if (planes.size() == 1 ||
          (graph_.entrance(from) != none && !walk(graph_, plane, destination).broken()))
        add_route(from, destination, levels);
    }
  }

  void add_route(int source, Lid destination, Levels levels) {
    const ByteView entries = graph_.entries(destination);
    const auto trunk_after = [&](int entrance) {
      const int at = graph_.ports()[entrance].owner;
      const int exit = graph_.exit(at, entries[at]);
      return exit != none && graph_.ports()[exit].trunk ? exit : none;
    };
    int entrance = graph_.entrance(source);
    for (int first = trunk_after(entrance); first != none;) {
      const int second = trunk_after(graph_.ports()[first].peer);
      if (second != none && suspect_.contains(first, second)) {
        pass({source, entrance, first, second, destination, levels});
      }
      entrance = graph_.ports()[first].peer;
      first = second;
    }
  }

  // Keeps a passage until its maps are known, unless one just like it was seen.
  void pass(const Passage& passage) {
    const auto number = [&](int port) { return uint64_t{graph_.ports()[port].at.port}; };
    const uint64_t key = uint64_t{static_cast<uint32_t>(passage.first)} << 32 |
                         number(passage.entrance) << 24 | number(passage.second) << 16 |
                         passage.levels;
    if (passage.levels == 0 || !passed_.insert(key).second) return;
    passages_.push_back(passage);
    exits_.insert({graph_.ports()[passage.first].at, graph_.ports()[passage.second].at});
  }

  void add_dependencies(const Passage& passage) {
    for (uint8_t sl = 0; sl < level_count; ++sl) {
      if ((passage.levels >> sl & 1) == 0) continue;
      const int held = inquiry_.lane(passage.entrance, passage.first, sl);
      const int wanted = inquiry_.lane(graph_.ports()[passage.first].peer, passage.second, sl);
      if (held == dropping_lane || wanted == dropping_lane) continue;
      const int from = passage.first * lane_count + held;
      const int to = passage.second * lane_count + wanted;
      if (!known_.emplace(from, to).second) continue;
      found_.push_back({from, to, passage.source, passage.destination, sl});
    }
  }

  const Graph& graph_;
  Scope scope_;
  Inquiry& inquiry_;
  Turns suspect_;
  std::unordered_set<uint64_t> passed_;
  std::vector<Passage> passages_;
  std::set<PortId> exits_;
  std::set<std::pair<int, int>> known_;
  std::vector<Dependency> found_, loop_;
  LoopVerdict verdict_ = LoopVerdict::kept_apart;
};

LoopSearch judge_host_routes(const Graph& graph, Inquiry& inquiry) {
  OneLane routes_alone(graph, Scope::host_routes);
  for_each_lid(graph, [&](const RoutesTo& routes, const End& end, Lid lid) {
    routes_alone.add_routes(routes, end, lid);
  });
  return LaneSearch(graph, Scope::host_routes, inquiry).judge(std::move(routes_alone).finish());
}

// The engines that keep routes apart by lanes lay their trees without regard to them, so such a
// loop must not hide whether the routes themselves are sound.
void judge_without_trees(const Graph& graph, Inquiry& inquiry, Deadlock& result) {
  LoopSearch search = judge_host_routes(graph, inquiry);
  if (search.verdict == LoopVerdict::no_cycle) return;
  if (search.verdict != LoopVerdict::loop) result.closed_by_tree = result.among_hosts.steps;
  result.among_hosts = std::move(search);
}

}  // namespace

Deadlock find_deadlock(const Graph& graph, Lanes& lanes, const Oracle& oracle) {
  OneLane hosts(graph, Scope::hosts);
  OneLane all(graph, Scope::all);
  for_each_lid(graph, [&](const RoutesTo& routes, const End& end, Lid lid) {
    hosts.add_routes(routes, end, lid);
    all.add_routes(routes, end, lid);
  });

  Inquiry inquiry(graph, lanes, oracle);
  Deadlock result{LaneSearch(graph, Scope::hosts, inquiry).judge(std::move(hosts).finish())};
  const auto is_of_tree = [](const LoopStep& step) {
    return step.destination >= first_multicast_lid;
  };
  if (result.among_hosts.verdict == LoopVerdict::loop &&
      std::ranges::any_of(result.among_hosts.steps, is_of_tree)) {
    judge_without_trees(graph, inquiry, result);
  } else if (result.among_hosts.verdict != LoopVerdict::loop) {
    inquiry.economise();  // What is left to find is only a warning.
    result.among_all = LaneSearch(graph, Scope::all, inquiry).judge(std::move(all).finish());
  }
  result.requests = inquiry.requests();
  result.lanes_assumed = inquiry.assumed();
  return result;
}

LoopSearch find_loop_of_host_routes(const Graph& graph, Lanes& lanes, const Oracle& oracle) {
  Inquiry inquiry(graph, lanes, oracle);
  return judge_host_routes(graph, inquiry);
}

Deadlock find_saved_deadlock(const Graph& graph, Lanes lanes) {
  bool shows_lanes = !lanes.levels.empty();
  for (const auto& [exit, maps] : lanes.maps) {
    for (const auto& [entrance, map] : maps) {
      shows_lanes |= std::ranges::any_of(
          map, [first = map[0]](int lane) { return lane != first && lane != dropping_lane; });
    }
  }
  Deadlock result = find_deadlock(graph, lanes);
  const auto assume_one_lane = [&](LoopSearch& search) {
    if (shows_lanes || search.verdict != LoopVerdict::lanes_unknown) return;
    search.verdict = LoopVerdict::loop;
    result.one_lane_assumed = true;
  };
  assume_one_lane(result.among_hosts);
  if (result.among_hosts.verdict == LoopVerdict::loop) result.among_all.reset();
  if (result.among_all) assume_one_lane(*result.among_all);
  return result;
}

}  // namespace ibconform::routing
