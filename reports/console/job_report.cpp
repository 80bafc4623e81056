#include "reports/console/job_report.h"

#include <fmt/format.h>

#include "harness/base/hostlist.h"
#include "harness/base/screen.h"
#include "harness/base/text.h"
#include "harness/inventory/peers/like.h"
#include "harness/inventory/planes.h"

namespace ibconform {
namespace {

using JobLines = std::vector<std::string>;

std::string job_section(std::string_view heading, const JobLines& lines) {
  constexpr size_t most_lines = 12;
  std::string text = fmt::format("\n{}\n", heading);
  for (size_t index = 0; index < std::min(lines.size(), most_lines); ++index)
    text += wrapped("  ", lines[index], 4);
  return lines.size() > most_lines
             ? text + fmt::format("  and {} more\n", lines.size() - most_lines)
             : text;
}

std::string job_port_name(const JobPort& port) {
  return std::string(trim(port.host->label() + ' ' + port.rail.name));
}

// Against the job's own hosts, whatever their families: a collective goes at the pace of the
// slowest.
void add_laggards(const Inventory& inventory, const JobRail& rail, JobLines& lines) {
  const auto speed_of = [&](const JobPort& each) { return gbps_of(inventory.at(each.rail.port)); };
  const JobPort& fastest = *std::ranges::max_element(rail, {}, speed_of);
  std::map<std::string, HostSet> by_trouble;
  for (const JobPort& each : rail) {
    const RecordedPort& port = inventory.at(each.rail.port);
    const std::string name = each.rail.name.empty() ? "A port" : each.rail.name;
    if (port.state != PortState{} && port.state != PortState::active) {
      by_trouble[fmt::format("{} is in {}, and carries no data,", name, to_text(port.state))]
          .push_back(each.host);
    } else if (speed_of(each) > 0 && speed_of(each) < speed_of(fastest)) {
      by_trouble[fmt::format("{} runs at {}, and not {},", name, to_text(port.link()),
                             to_text(inventory.at(fastest.rail.port).link()))]
          .push_back(each.host);
    }
  }
  for (const auto& [trouble, hosts] : by_trouble)
    lines.push_back(fmt::format("{} on {}.", trouble, describe_hosts(hosts)));
}

JobLines rail_lines(const ShownFabric& fabric, const ShownJob& job) {
  JobLines lines;
  std::map<const RecordedHost*, size_t> counts;
  for (const JobRail& rail : job.rails) {
    add_laggards(fabric.inventory, rail, lines);
    for (const JobPort& port : rail) ++counts[port.host];
  }
  std::map<size_t, HostSet> by_count;
  for (const RecordedHost* host : job.found.hosts) by_count[counts[host]].push_back(host);
  const size_t most = by_count.rbegin()->first;
  const char* noun = !job.rails.empty() && job.rails[0][0].rail.is_plane ? "plane" : "rail";
  by_count.erase(most);
  for (const auto& [count, hosts] : by_count)
    lines.push_back(fmt::format("Only {}, and not {}, on {}.", count_of(count, noun), most,
                                describe_hosts(hosts)));
  if (!lines.empty()) return lines;
  const bool knows_speeds =
      !job.rails.empty() && gbps_of(fabric.inventory.at(job.rails[0][0].rail.port)) > 0;
  return {fmt::format("Each host has {}{}.", count_of(most, noun),
                      knows_speeds ? ", and none is slower than on the other hosts"
                                   : ", whose speeds are not known")};
}

std::string pairs_text(const KeptApart& apart) {
  if (apart.one == apart.other) return "among " + describe_hosts(apart.one);
  return fmt::format("between {} and {}", describe_hosts(apart.one), describe_hosts(apart.other));
}

JobLines path_lines(const ShownFabric& fabric, const ShownJob& job) {
  JobLines lines;
  const JobFlows& flows = job.flows;
  if (flows.first_broken) {
    lines.push_back(fmt::format(
        "{} broken, such as that from {} to {}.", count_of(flows.broken, "route is", "routes are"),
        job_port_name(*flows.first_broken->from), job_port_name(*flows.first_broken->to)));
  }
  for (const KeptApart& apart : job.apart) {
    lines.push_back(fmt::format(
        "{} {}{}: {}.", apart.only_at_index_0 ? "No traffic at P_Key index 0" : "No path",
        pairs_text(apart),
        apart.rails < job.rails.size() ? ", on " + count_of(apart.rails, "rail") : "", apart.why));
  }
  const bool knows_keys = std::ranges::all_of(job.rails, [&](const JobRail& rail) {
    return std::ranges::all_of(rail, [&](const JobPort& port) {
      const RecordedPort& own = fabric.inventory.at(port.rail.port);
      return own.pkeys || is_a_later_plane(fabric.inventory.owner(port.rail.port), own);
    });
  });
  if (!knows_keys) lines.push_back("Their partitions are " + why_no_pkeys(fabric) + '.');
  if (knows_keys && job.apart.empty())
    lines.emplace_back("On each rail, every two hosts share a partition, at index 0 too.");
  if (job.graph && flows.unseen > 0)
    lines.push_back(count_of(flows.unseen, "route is", "routes are") + " not in view.");
  if (job.graph && flows.unseen + flows.broken == 0)
    lines.emplace_back("Every route between them is whole.");
  return lines;
}

const char* absence_text(const ShownFabric& fabric) {
  if (fabric.is_partial())
    return "Not in view, as this port is a limited member of the default partition";
  const bool has_nameless = std::ranges::count(fabric.hosts.all(), "", &RecordedHost::name) > 0;
  return has_nameless ? "Not on the fabric, or there without a host name" : "Not on the fabric";
}

class FlowWording {
 public:
  FlowWording(const ShownFabric& fabric, const ShownJob& job)
      : fabric_(fabric), graph_(*job.graph), flows_(job.flows) {}

  JobLines ring() const {
    constexpr size_t most_routes_told = 8;
    JobLines lines;
    for (const auto& [link, gbps, sharers] : flows_.bottlenecks) {
      lines.push_back(fmt::format(
          "{} has {:g} Gb/s for {} that would send {:g}: {}{}{}.", link_text(link), capacity(link),
          count_of(sharers.size(), "flow"), gbps, flow_text(flows_.ring[sharers[0]]),
          sharers.size() > 1 ? ", " + flow_text(flows_.ring[sharers[1]]) : "",
          sharers.size() > 2 ? fmt::format(" and {} more", sharers.size() - 2) : ""));
    }
    if (lines.empty())
      lines.push_back(flows_.ring.empty() ? "No flow can be followed."
                                          : fmt::format("The {} share no link.",
                                                        count_of(flows_.ring.size(), "flow")));
    if (flows_.ring.size() > most_routes_told) return lines;
    for (const JobFlows::Flow& flow : flows_.ring) {
      JobLines exits;
      for (const int link : flow.links) exits.push_back(port_text(link));
      lines.push_back(fmt::format(
          "{}: {}.", flow_text(flow),
          exits.empty() ? "within one switch" : fmt::format("by {}", fmt::join(exits, ", "))));
    }
    return lines;
  }

  JobLines all_to_all() const {
    if (flows_.busiest == routing::none) return {"No flow crosses a link between switches."};
    const double share = capacity(flows_.busiest) / flows_.busiest_gbps;
    return {fmt::format(
        "The busiest link, {}, has {:g} Gb/s for the {:.0f} that would be sent{}.",
        link_text(flows_.busiest), capacity(flows_.busiest), flows_.busiest_gbps,
        share < 0.995 ? fmt::format(", which holds the job to {:.0f}% of line rate", 100 * share)
                      : "")};
  }

 private:
  double capacity(int link) const { return graph_.capacity(graph_.ports()[link]); }
  std::string switch_text(int end) const {
    const RecordedNode* node = fabric_.inventory.node(graph_.ends()[end].node_guid);
    return node ? brief_name(*node, fabric_.names) : graph_.ends()[end].name;
  }
  std::string port_text(int link) const {
    return fmt::format("{} port {}", switch_text(graph_.ports()[link].owner),
                       graph_.ports()[link].at.port);
  }
  std::string link_text(int link) const {
    return port_text(link) + " to " + switch_text(graph_.ports()[link].to);
  }
  static std::string flow_text(const JobFlows::Flow& flow) {
    return job_port_name(*flow.from) + " -> " + job_port_name(*flow.to);
  }

  const ShownFabric& fabric_;
  const routing::Graph& graph_;
  const JobFlows& flows_;
};

}  // namespace

std::string job_text(const ShownFabric& fabric, const ShownJob& job) {
  std::string text = wrapped("", describe_hosts(job.found.hosts), 2);
  if (!job.found.unknown.empty())
    text += job_section(absence_text(fabric), {describe_hosts(job.found.unknown)});
  text += job_section("Rails", rail_lines(fabric, job));
  std::set<Guid> nodes;
  for (const JobRail& rail : job.rails) {
    for (const JobPort& port : rail) nodes.insert({port.rail.port.node, port.rail.leaf});
  }
  if (const JobLines odd = unlike_their_peers(fabric, nodes); !odd.empty())
    text += job_section("Unlike their peers", odd);
  if (job.found.hosts.size() < 2) return text;
  text += job_section("Paths", path_lines(fabric, job));
  if (!job.graph)
    return text + job_section("Shared links", {"Not known: " + job.why_no_graph + '.'});
  const FlowWording flows(fabric, job);
  text += job_section("Shared links, when each host sends to the next on every rail", flows.ring());
  if (job.found.hosts.size() > 2)
    text += job_section("When each sends to all the others", flows.all_to_all());
  return text;
}

}  // namespace ibconform
