#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/inventory/formats/inventory_file.h"
#include "harness/inventory/formats/routes_files.h"
#include "harness/inventory/lookup/live_lookup.h"
#include "harness/inventory/same_fabric.h"
#include "reports/console/node_report.h"
#include "tools/ibconform/cli/command.h"
#include "tools/ibconform/cli/connection.h"

namespace ibconform {
namespace {

struct ShowCommand {
  using Travel = std::function<Journey(Terminus, Terminus)>;

  std::string first;
  std::string second;
  std::string inventory;
  std::vector<std::string> routes;
  ConnectionFlags connection;

  void declare(Flags& flags) {
    flags.add("node", first, "A name, a LID or a GUID, and maybe :PORT")
        .value_name("NODE")
        .required();
    flags.add("other", second, "Another; then the paths and routes between the two are shown")
        .value_name("NODE");
    flags
        .add("--inventory", inventory, "Look in any record that diff takes, not at the live fabric")
        .value_name("FILE");
    flags
        .add("--routes", routes,
             "With --inventory: saved routes, or a dump of the tables; may be repeated")
        .value_name("FILE");
    connection.declare(flags);
    connection.declare_no_routes(flags);
  }

  std::vector<Named> named_in(const ShownFabric& fabric) const {
    const std::optional<Viewpoint>& viewer = fabric.inventory.recorded_by;
    const bool is_partial = viewer && !viewer->sees_every_port();
    const Naming naming{printable(fabric.inventory.origin), fabric.names, true, is_partial};
    std::vector<Named> named{find_node(fabric.inventory, first, naming)};
    if (!second.empty()) named.push_back(find_node(fabric.inventory, second, naming));
    return named;
  }

  static ExitStatus print(const ShownFabric& fabric, const std::vector<Named>& named,
                          const Travel& travel) {
    if (named.size() == 1) {
      fmt::print("{}{}", node_text(fabric, named[0]), doubts_text(fabric));
      return ExitStatus::clean;
    }
    const Terminus one = terminus_of(fabric.inventory, named[0], fabric.names);
    const Terminus other = terminus_of(fabric.inventory, named[1], fabric.names);
    const Journey there = travel(one, other);
    const Journey back = travel(other, one);
    fmt::print("{}\n{}{}", journey_text(fabric, there), journey_text(fabric, back),
               doubts_text(fabric));
    const bool cut_off =
        there.refused || back.refused || is_broken(there.end) || is_broken(back.end);
    return cut_off ? ExitStatus::findings : ExitStatus::clean;
  }

  ExitStatus show_live(const NameMap& names) const {
    const std::unique_ptr<Session> session = connection.open(Level::read);
    LiveLookup lookup(session->fabric, names);
    const ShownFabric fabric{lookup.inventory(), names, true};
    const std::vector<Named> named = named_in(fabric);
    for (const Named& each : named) lookup.look_closer(each.node);
    return print(fabric, named,
                 [&](Terminus from, Terminus to) { return lookup.journey(from, to); });
  }

  ExitStatus show_recorded(const NameMap& names) const {
    const Inventory record = read_inventory(inventory);
    std::optional<routing::Graph> graph;
    if (!routes.empty()) {
      const routing::Parts cables = recorded_cabling(record);
      graph = read_routes_files(routes, names, &cables).graph;
      require_same_fabric({*graph, routes.front()}, Population(record));
    }
    const ShownFabric fabric{record, names};
    bool lacks_route = false;
    const ExitStatus status = print(fabric, named_in(fabric), [&](Terminus from, Terminus to) {
      Journey journey{.from = from,
                      .to = to,
                      .route_note =
                          "a record has no forwarding tables; add --routes with what "
                          "`snapshot --routes` or dump_fts saved"};
      look_up_path(record, journey);
      if (graph) follow_route(record, *graph, journey);
      lacks_route |= graph && journey.end == routing::RouteEnd::unseen;
      return journey;
    });
    return status == ExitStatus::clean && lacks_route ? ExitStatus::could_not_test : status;
  }

  ExitStatus operator()() const {
    if (inventory.empty() && !routes.empty()) {
      throw UsageError(
          "--routes needs --inventory, with the record or the topology that they go with");
    }
    const NameMap names = read_name_map(connection.name_map);
    return inventory.empty() ? show_live(names) : show_recorded(names);
  }
};

const CommandRegistration show_command(
    {"show", "Show a node's link and partitions, or the path and route between two. Read-only",
     "  ibconform show node017 --smkey-file key\n"
     "  ibconform show node017 storage:2\n"
     "  ibconform show 0002:c903:00a1:b2c3 42 --inventory fabric.json --routes routes.json",
     action_of<ShowCommand>, Job::look_up});

}  // namespace
}  // namespace ibconform
