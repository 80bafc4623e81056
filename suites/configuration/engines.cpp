// What each routing engine promises, in the switches' own tables.
#include "harness/routing/walk.h"
#include "suites/configuration/ways.h"

namespace ibconform {
namespace {

using routing::End, routing::Graph;

CHECK(Configured, Shortest, .id = "config.routing.shortest", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement = "An engine that promises shortest routes to hosts gives them") {
  const Graph& graph = routes_by({"dfsssp", "dor", "lash", "minhop", "sssp"});
  for_each_choice(graph, [&](const End& host, int at, const std::set<uint8_t>& best) {
    for (unsigned offset = 0; offset < host.lid_count(); ++offset) {
      const Lid lid = host.lid + offset;
      about_routes_of(graph.ends()[at])
          .expect(best.contains(graph.entries(lid)[at]), "a route is longer than it need be",
                  words("LID {} to port {}", lid, *best.begin()),
                  words("to port {}", graph.entries(lid)[at]));
    }
  });
}

// Of two switches as far from the roots, updn takes that with the lower id for the upper.
std::vector<std::pair<int, uint64_t>> depths_below(const Graph& graph,
                                                   const std::vector<int>& roots) {
  std::vector<std::pair<int, uint64_t>> depths;
  for (const int distance : graph.distances_from(roots)) depths.emplace_back(distance, 0);
  if (is_site()) return depths;
  for (const auto& row : rows_of_numbers(file_given_as("ids_guid_file"))) {
    const WiredPort* named = Programmed::now().find(Guid{row[0]});
    if (named && row.size() > 1) depths.at(graph.holder_of(named->id.lid)).second = row[1];
  }
  return depths;
}

CHECK(Configured, UpDown, .id = "config.routing.updown", .scope = Scope::configuration,
      .needs = {Need::sa, Need::sm_files},
      .statement = "No route between hosts turns back towards the roots that the options name") {
  const Graph& graph = routes_by({"ftree", "updn"});
  const std::set<Guid> named = guids_named_by("root_guid_file");
  std::vector<int> roots;
  for (int at = 0; at < graph.switch_count(); ++at) {
    if (named.contains(graph.ends()[at].node_guid)) roots.push_back(at);
  }
  need(!given().is_on("connect_roots") && given().number("max_reverse_hops") == 0,
       "options that allow no exception");
  const auto depths = depths_below(graph, need(roots, "a file of roots"));
  held();
  routing::RoutesTo routes(graph);
  for_each_host(graph, [&](int host) {
    routes.follow(graph.ends()[host].lid);
    for (int start = 0; start < graph.switch_count(); ++start) {
      if (graph.hosts_on(start).empty() || routes.from(start).end != routing::RouteEnd::arrived)
        continue;
      bool went_down = false;
      for (int at = start, next = 0; (next = routes.from(at).next) != routing::none; at = next) {
        if (went_down && depths[next] < depths[at]) {
          about_routes_of(graph.ends()[at])
              .fail("a route goes down and then up", "",
                    words("that to LID {}", graph.ends()[host].lid));
        }
        went_down |= depths[next] > depths[at];
      }
    }
  });
}

CHECK(Startup, Roots, .id = "startup.routing.roots", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement = "updn finds the top of a tree by itself, so no route goes down and up to it") {
  const Graph& graph = routes_by({"updn"});
  need(guids_named_by("root_guid_file").empty() && !given().is_on("connect_roots"),
       "options that neither name roots nor connect them");
  std::vector<int> leaves;
  for_each_host(graph, [&](int host) { leaves.push_back(graph.switch_of(host)); });
  const std::vector<int> heights = graph.distances_from(leaves);
  const int top = std::ranges::max(heights);
  need(top > 0, "a tree");
  for (int from = 0; from < graph.switch_count(); ++from) {
    for (int to = 0; to < graph.switch_count(); ++to) {
      if (from == to || heights[from] != top || heights[to] != top) continue;
      const routing::Route route = walk(graph, graph.ends()[from].lid, graph.ends()[to].lid);
      about_routes_of(graph.ends()[from])
          .expect(!route.arrived() || route.ports.size() <= 2, "a route joins two roots from below",
                  words("no route to LID {}", graph.ends()[to].lid));
    }
  }
}

CHECK(
    Startup, Diverse, .id = "startup.routing.lmc", .scope = Scope::configuration,
    .needs = {Need::sm_files, Need::own_lab},
    .statement = "The LIDs of one host leave a switch for as many different switches as they can") {
  const Graph& graph = routes_by({"minhop"});
  need(given().number("lmc") > 0, "an LMC above 0");
  for_each_choice(graph, [&](const End& host, int at, const std::set<uint8_t>& best) {
    const auto beyond = [&](uint8_t number) {
      const int exit = graph.exit(at, number);
      return exit == routing::none ? exit : graph.ports()[exit].to;
    };
    std::set<int> possible;
    std::set<int> used;
    for (const uint8_t number : best) possible.insert(beyond(number));
    for (unsigned offset = 0; offset < host.lid_count(); ++offset) {
      used.insert(beyond(graph.entries(host.lid + offset)[at]));
    }
    const size_t most = std::min<size_t>(possible.size(), host.lid_count());
    about_routes_of(graph.ends()[at])
        .expect(used.size() >= most, "the LIDs of one host share a way",
                words("{} ways for LID {}", most, host.lid), used.size());
  });
}

CHECK(Startup, Even, .id = "startup.routing.even", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement = "Ports that lead to the same hosts carry as many of them, give or take one") {
  const Graph& graph = routes_by({"minhop"});
  need(given().number("lmc") == 0 && given().text("port_prof_ignore_file").empty() &&
           !given().is_on("port_profile_switch_nodes"),
       "options that count each host once");
  std::map<std::pair<int, uint8_t>, std::vector<Lid>> served;
  std::map<std::pair<int, uint8_t>, size_t> carried;
  for_each_choice(graph, [&](const End& host, int at, const std::set<uint8_t>& best) {
    for (const uint8_t number : best) served[{at, number}].push_back(host.lid);
    ++carried[{at, graph.entries(host.lid)[at]}];
  });
  std::map<std::pair<int, std::vector<Lid>>, std::set<size_t>> loads;
  for (const auto& [port, hosts] : served) loads[{port.first, hosts}].insert(carried[port]);
  for (const auto& [siblings, counts] : loads) {
    about_routes_of(graph.ends()[siblings.first])
        .expect_that(*counts.rbegin(), Le(*counts.begin() + 1), "equal ports carry unequal loads");
  }
}

constexpr Lid empty_rank = permissive_lid;

// The order in which ftree wants ranks placed on hosts. Leaves with fewer hosts are padded.
std::vector<Lid> rank_order() {
  std::vector<Lid> order;
  for (const auto& row : rows_of_numbers(given().file_written("opensm-ftree-ca-order.dump"))) {
    order.push_back(static_cast<Lid>(row[0]));
  }
  return order;
}

CHECK(Startup, Ranks, .id = "startup.routing.ranks", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement = "ftree's order has each compute port once, and as many places on every leaf") {
  const Graph& graph = routes_by({"ftree"});
  const std::set<Guid> compute = guids_named_by("cn_guid_file");
  const std::set<Guid> storage = guids_named_by("io_guid_file");
  Members<Lid> wanted;
  std::map<int, size_t> per_leaf;
  size_t most = 0;
  for_each_host(graph, [&](int host) {
    const End& end = graph.ends()[host];
    if (compute.empty() ? storage.contains(end.guid) : !compute.contains(end.guid)) return;
    wanted.must.insert(end.lid);
    most = std::max(most, ++per_leaf[graph.switch_of(host)]);
  });
  const std::vector<Lid> order = rank_order();
  std::multiset<Lid> listed(order.begin(), order.end());
  listed.erase(empty_rank);
  const About it = about(sa().local().sm_lid).in("opensm-ftree-ca-order.dump");
  it.expect_set(listed, wanted,
                {.missing = "a compute port has no rank",
                 .extra = "a port that does not compute has a rank",
                 .repeated = "a compute port has two ranks"});
  it.expect_that(order.size(), Eq(most * per_leaf.size()),
                 "leaves have the wrong number of places");
}

CHECK(Startup, Neighbours, .id = "startup.routing.subtrees", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement = "ftree's order keeps the hosts of each subtree together") {
  const Graph& graph = routes_by({"ftree"});
  std::vector<int> leaves;
  for (const Lid lid : rank_order()) {
    const int host = lid == empty_rank ? routing::none : graph.holder_of(lid);
    if (host != routing::none) leaves.push_back(graph.switch_of(host));
  }
  need(leaves, "ftree's order of hosts");
  // Then no later host is nearer to an earlier one than those between them are.
  for (auto leaf = leaves.begin(); leaf != leaves.end(); ++leaf) {
    const std::vector<int> distances = graph.distances_from({*leaf});
    about(graph.ends()[*leaf].lid)
        .in("opensm-ftree-ca-order.dump")
        .expect(
            std::ranges::is_sorted(leaf, leaves.end(), {}, [&](int at) { return distances[at]; }),
            "hosts of another subtree come between this one's");
  }
}

CHECK(Startup, Shift, .id = "startup.routing.shift", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "When each rank of ftree's order sends to the one N later, flows share a link "
          "only as far as the tree narrows") {
  const Graph& graph = routes_by({"ftree"});
  const std::vector<Lid> order = need(rank_order(), "ftree's order of hosts");
  size_t allowed = 1;
  for (int at = 0; at < graph.switch_count(); ++at) {
    const size_t trunks = std::ranges::count_if(graph.ports_of(at), &routing::Port::trunk);
    if (trunks > 0) allowed = std::max(allowed, (graph.hosts_on(at).size() + trunks - 1) / trunks);
  }
  for (size_t shift = 1; shift < order.size(); ++shift) {
    std::map<PortId, size_t> flows;
    for (size_t rank = 0; rank < order.size(); ++rank) {
      const Lid to = order[(rank + shift) % order.size()];
      if (order[rank] == empty_rank || to == empty_rank) continue;
      const routing::Route route = walk(graph, order[rank], to);
      for (size_t hop = 0; hop < route.ports.size(); hop += 2) ++flows[route.ports[hop]];
    }
    for (const auto& [link, count] : flows) {
      if (!about(link.lid)
               .in("SMPs to the switches")
               .expect(count <= allowed, "flows of one shift share a link", allowed,
                       words("{} at port {}, with a shift of {}", count, link.port, shift))) {
        return;
      }
    }
  }
}

}  // namespace
}  // namespace ibconform
