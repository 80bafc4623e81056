#include "harness/inventory/lookup/job_flows.h"

#include <algorithm>

namespace ibconform {
namespace {

class FlowTracer {
 public:
  FlowTracer(const Inventory& fabric, const routing::Graph& graph)
      : fabric_(fabric), graph_(graph), routes_(graph), load_(graph.ports().size()) {
    for (size_t end = graph.switch_count(); end < graph.ends().size(); ++end)
      ends_.emplace(graph.ends()[end].guid, end);
  }

  void add(const JobRail& rail) {
    std::vector<Station> stations;
    std::map<int, Senders> by_switch;
    for (const JobPort& port : rail) {
      const auto end = ends_.find(fabric_.at(port.rail.port).guid);
      if (end == ends_.end()) continue;
      const Lid lid = graph_.ends()[end->second].lid;
      const int plane = graph_.ports()[graph_.find({lid, port.rail.port.port})].owner;
      const int entrance = graph_.entrance(plane);
      if (entrance == routing::none) continue;
      stations.push_back(
          {&port, lid, graph_.switch_of(plane), graph_.capacity(graph_.ports()[entrance])});
      Senders& senders = by_switch[stations.back().at];
      senders.ports.push_back(&port);
      senders.gbps += stations.back().gbps;
    }
    found_.unseen += rail.size() * (rail.size() - 1) - stations.size() * (stations.size() - 1);
    for (size_t index = 0; stations.size() > 1 && index < stations.size(); ++index) {
      const Station& to = stations[(index + 1) % stations.size()];
      routes_.follow(to.lid);
      add_ring_flow(stations[index], to);
      add_flows_from_all(by_switch, to, stations.size() - 1);
    }
  }

  JobFlows result() && {
    const auto strain = [this](int link, double gbps) {
      return gbps / graph_.capacity(graph_.ports()[link]);
    };
    for (auto& [link, use] : ring_links_) {
      if (use.flows.size() > 1 || strain(link, use.gbps) > 1)
        found_.bottlenecks.push_back(std::move(use));
    }
    std::ranges::stable_sort(
        found_.bottlenecks, std::greater{},
        [&](const JobFlows::Bottleneck& each) { return strain(each.link, each.gbps); });
    for (int link = 0; link < static_cast<int>(load_.size()); ++link) {
      if (load_[link] == 0 ||
          (found_.busiest != routing::none &&
           strain(link, load_[link]) <= strain(found_.busiest, found_.busiest_gbps)))
        continue;
      found_.busiest = link;
      found_.busiest_gbps = load_[link];
    }
    return std::move(found_);
  }

 private:
  struct Station {
    const JobPort* port;
    Lid lid;
    int at;  // Its switch.
    double gbps;
  };
  struct Senders {
    std::vector<const JobPort*> ports;
    double gbps = 0;
  };

  void add_ring_flow(const Station& from, const Station& to) {
    if (routes_.from(from.at).end != routing::RouteEnd::arrived) return;
    JobFlows::Flow flow{from.port, to.port, {}};
    for (int at = from.at; routes_.from(at).next != routing::none; at = routes_.from(at).next) {
      const int link = flow.links.emplace_back(routes_.from(at).exit);
      JobFlows::Bottleneck& use =
          ring_links_.try_emplace(link, JobFlows::Bottleneck{link, 0, {}}).first->second;
      use.gbps += std::min(from.gbps, to.gbps);
      use.flows.push_back(found_.ring.size());
    }
    found_.ring.push_back(std::move(flow));
  }

  void add_flows_from_all(const std::map<int, Senders>& by_switch, const Station& to,
                          size_t partners) {
    for (const auto& [start, senders] : by_switch) {
      const routing::RouteEnd end = routes_.from(start).end;
      if (end == routing::RouteEnd::arrived) {
        for (int at = start; routes_.from(at).next != routing::none; at = routes_.from(at).next)
          load_[routes_.from(at).exit] += senders.gbps / static_cast<double>(partners);
        continue;
      }
      const size_t pairs = senders.ports.size() - (start == to.at ? 1 : 0);
      (is_broken(end) ? found_.broken : found_.unseen) += pairs;
      if (is_broken(end) && pairs > 0 && !found_.first_broken)
        found_.first_broken = {senders.ports[senders.ports[0] == to.port ? 1 : 0], to.port, {}};
    }
  }

  const Inventory& fabric_;
  const routing::Graph& graph_;
  routing::RoutesTo routes_;
  std::unordered_map<Guid, int> ends_;
  std::map<int, JobFlows::Bottleneck> ring_links_;
  std::vector<double> load_;
  JobFlows found_;
};

}  // namespace

JobFlows flows_of_job(const Inventory& fabric, const routing::Graph& graph,
                      const std::vector<JobRail>& rails) {
  FlowTracer tracer(fabric, graph);
  for (const JobRail& rail : rails) tracer.add(rail);
  return std::move(tracer).result();
}

}  // namespace ibconform
