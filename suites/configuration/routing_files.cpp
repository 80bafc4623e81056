// Routes, against the files and the options that steer an engine's choices, and the SM's own dump.
#include "harness/base/text.h"
#include "suites/configuration/ways.h"

namespace ibconform {
namespace {

using routing::End, routing::Graph;

// The switch that a line such as "Switch: guid 0x..." names.
int switch_named_in(const Graph& graph, const std::vector<std::string_view>& parts) {
  const auto label = std::find(parts.begin(), parts.end() - 1, "guid");
  const uint64_t guid = label + 1 == parts.end() ? 0 : parse_number(label[1]).value_or(0);
  const WiredPort* owner = Programmed::now().find(Guid{guid});
  return owner && owner->on_switch() ? graph.holder_of(owner->id.lid) : routing::none;
}

// In such a file, each switch has a heading and then a line for each LID.
void for_each_entry(
    const Graph& graph, const TextFile& file, std::string_view heading,
    const std::function<void(int at, Lid, std::span<const std::string_view> rest)>& visit) {
  int at = routing::none;
  for (const Line& line : sm_lines(file.content)) {
    const std::vector<std::string_view> parts = parts_of(line.text, " \t\r:");
    if (parts.size() < 2) continue;
    if (parts[0] == heading) {
      at = switch_named_in(graph, parts);
    } else if (const auto lid = static_cast<Lid>(parse_number(parts[0]).value_or(0));
               parts[0].starts_with("0x") && at != routing::none &&
               graph.holder_of(lid) != routing::none) {
      visit(at, lid, std::span(parts).subspan(1));
    }
  }
}

// Returns how many routes the file has.
size_t expect_routes_of(const Graph& graph, const TextFile& file) {
  size_t count = 0;
  for_each_entry(graph, file, "Unicast", [&](int at, Lid lid, auto rest) {
    ++count;
    about_routes_of(graph.ends()[at])
        .expect(parse_number(rest[0]) == graph.entries(lid)[at], "a route is not the file's",
                words("LID {} to port {}", lid, rest[0]),
                words("to port {}", graph.entries(lid)[at]));
  });
  return count;
}

CHECK(Configured, Tables, .id = "config.routing.file", .scope = Scope::configuration,
      .needs = {Need::sa, Need::sm_files},
      .statement = "The switches hold the routes of the file that the options name") {
  const Graph& graph = routes_by({"file"});
  expect_routes_of(graph, need(file_given_as("lfts_file"), "a file of routes").value());
}

CHECK(Startup, Dumped, .id = "startup.routing.dump", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "The routes that the SM dumps, for the file engine to read, are those of the switches") {
  constexpr uint64_t log_routing = 0x40;
  need((given().number("log_flags") & log_routing) != 0, "an SM that dumps its routes");
  one_more_sweep();
  const Graph& graph = Programmed::now().routes();
  size_t routes = 0;
  for (const End& end : graph.ends()) {
    for (unsigned offset = 0; offset < end.lid_count(); ++offset) {
      routes += graph.switch_count() -
                std::ranges::count(graph.entries(end.lid + offset), routing::no_route);
    }
  }
  const TextFile dump = given().file_written("opensm-lfts.dump").value_or(TextFile{});
  about_the_sm("opensm-lfts.dump")
      .expect_that(expect_routes_of(graph, dump), Eq(routes), "it lacks routes");
}

CHECK(
    Startup, Matrix, .id = "startup.routing.matrix", .scope = Scope::configuration,
    .needs = {Need::sm_files, Need::own_lab},
    .statement = "Given a file of hop counts, routes leave by a port for which it has the fewest") {
  const TextFile file = need(file_given_as("lid_matrix_dump_file"), "a file of hop counts").value();
  const Graph& graph = Programmed::now().routes();
  for_each_entry(graph, file, "Switch", [&](int at, Lid lid, auto hops) {
    const int goal = graph.holder_of(lid);
    if (goal == at || goal >= graph.switch_count()) return;
    for (const int host : graph.hosts_on(goal)) {
      // All have two digits, so the least text is the least number.
      const size_t exit = graph.entries(graph.ends()[host].lid)[at];
      about_routes_of(graph.ends()[at])
          .expect(exit < hops.size() && hops[exit] == std::ranges::min(hops),
                  "a route is longer than the file allows", "",
                  words("LID {} to port {}", graph.ends()[host].lid, exit));
    }
  });
}

// The numbers that a file lists after this switch's GUID.
std::vector<uint64_t> ports_listed_for(const End& node, const std::string& option) {
  std::vector<uint64_t> ports;
  for (const auto& row : rows_of_numbers(file_given_as(option))) {
    if (Guid{row[0]} == node.node_guid) ports.insert(ports.end(), row.begin() + 1, row.end());
  }
  return ports;
}

// Those that a file lists come first.
std::vector<uint8_t> in_search_order(const End& node, const std::set<uint8_t>& ports) {
  const char* option =
      given().contains("dimn_ports_file") ? "dimn_ports_file" : "port_search_ordering_file";
  const std::vector<uint64_t> listed = ports_listed_for(node, option);
  std::vector<uint8_t> order(ports.begin(), ports.end());
  std::ranges::stable_sort(order, {},
                           [&](uint8_t port) { return std::ranges::find(listed, port); });
  return order;
}

CHECK(Startup, Dimensions, .id = "startup.routing.dimensions", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "dor goes along the first dimension that leads nearer, in the order of ports that it is "
          "given") {
  const Graph& graph = routes_by({"dor"});
  for_each_choice(graph, [&](const End& host, int at, const std::set<uint8_t>& best) {
    const uint8_t first = in_search_order(graph.ends()[at], best).front();
    const uint8_t taken = graph.entries(host.lid)[at];
    about_routes_of(graph.ends()[at])
        .expect(best.contains(taken) && graph.ports()[graph.exit(at, taken)].to ==
                                            graph.ports()[graph.exit(at, first)].to,
                "a route takes a later dimension first",
                words("LID {} to port {}", host.lid, first), words("to port {}", taken));
  });
}

// How minhop deals out the ports of one switch: each route gets the first that has the fewest.
class Dealer {
 public:
  explicit Dealer(const End& node)
      : node_(node), uncounted_(ports_listed_for(node, "port_prof_ignore_file")) {}

  uint8_t deal(const End& goal, const std::set<uint8_t>& best) {
    std::vector<uint8_t> order = in_search_order(node_, best);
    if (given().is_on("port_shifting")) {
      size_t dealt = 0;
      for (const uint8_t port : order) dealt += loads_[port];
      std::rotate(order.begin(),
                  order.begin() + static_cast<ptrdiff_t>(dealt / order.size() % order.size()),
                  order.end());
    }
    const uint8_t port = std::ranges::min(order, {}, [&](uint8_t each) { return loads_[each]; });
    const bool counts = !goal.is_switch() || given().is_on("port_profile_switch_nodes");
    if (counts && std::ranges::count(uncounted_, port) == 0) ++loads_[port];
    return port;
  }

 private:
  const End& node_;
  std::vector<uint64_t> uncounted_;
  std::map<uint8_t, size_t> loads_;
};

CHECK(Startup, Dealt, .id = "startup.routing.order", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "minhop routes the ports of its order first, each by the exit that its options make the "
          "least loaded") {
  const Graph& graph = routes_by({"minhop"});
  const auto order =
      need(rows_of_numbers(file_given_as("guid_routing_order_file")), "an order of ports");
  need(given().number("lmc") == 0 &&
           (given().number("scatter_ports") == 0 || given().is_on("guid_routing_order_no_scatter")),
       "options that leave one choice");
  for (int at = 0; at < graph.switch_count(); ++at) {
    Dealer dealer(graph.ends()[at]);
    for (const auto& row : order) {
      const WiredPort* port = Programmed::now().find(Guid{row[0]});
      if (!port) continue;
      const int goal = graph.holder_of(port->id.lid);
      const std::set<uint8_t> best =
          best_exits_to(graph, port->on_switch() ? goal : graph.switch_of(goal))[at];
      if (best.empty()) continue;
      const uint8_t wanted = dealer.deal(graph.ends()[goal], best);
      const uint8_t taken = graph.entries(port->id.lid)[at];
      about_routes_of(graph.ends()[at])
          .expect(taken == wanted, "a route is not dealt in turn",
                  words("LID {} to port {}", port->id.lid, wanted), words("to port {}", taken));
    }
  }
}

CHECK(Startup, Throttled, .id = "startup.routing.throttled", .level = Level::disruptive,
      .scope = Scope::configuration, .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "An engine that is to avoid throttled links takes its routes off one that slows down") {
  routes_by({"dfsssp", "nue", "sssp"});
  need(given().is_on("avoid_throttled_links"), "options that avoid throttled links");
  const std::vector<WiredPort>& ports = Programmed::now().ports();
  const auto trunk = std::ranges::find_if(ports, [](const WiredPort& port) {
    return port.on_switch() && port.peer && port.peer->on_switch() && carries_routes(port);
  });
  need(trunk != ports.end(), "a cable between switches");
  the_lab().throttle(trunk->guid(), trunk->id.port, true);
  about(*trunk).expect(!carries_routes(*trunk), "it keeps its routes at 1xSDR");
  the_lab().throttle(trunk->guid(), trunk->id.port, false);
}

}  // namespace
}  // namespace ibconform
