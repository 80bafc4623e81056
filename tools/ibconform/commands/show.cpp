#include <fmt/format.h>

#include <filesystem>

#include "harness/base/hostlist.h"
#include "harness/base/text.h"
#include "harness/fabric/live_routes.h"
#include "harness/inventory/formats/inventory_file.h"
#include "harness/inventory/formats/routes_files.h"
#include "harness/inventory/lookup/live_lookup.h"
#include "harness/inventory/lookup/sought.h"
#include "harness/inventory/same_fabric.h"
#include "reports/console/job_report.h"
#include "tools/ibconform/cli/command.h"
#include "tools/ibconform/cli/connection.h"

namespace ibconform {
namespace {

constexpr const char* record_has_no_routes =
    "a record has no forwarding tables; add --routes with what `snapshot --routes` or dump_fts "
    "saved";

Naming naming_in(const ShownFabric& fabric) {
  return {printable(fabric.inventory.origin), fabric.names, true, fabric.is_partial()};
}

ExitStatus print_journeys(const ShownFabric& fabric, const Sought& sought, const Travel& travel) {
  const Terminus one = terminus_of(fabric.inventory, sought.nodes[0], fabric.names);
  const Terminus other = terminus_of(fabric.inventory, sought.nodes[1], fabric.names);
  const std::vector<Journey> there = journeys_by_plane(fabric.inventory, one, other, travel);
  const std::vector<Journey> back = journeys_by_plane(fabric.inventory, other, one, travel);
  fmt::print("{}\n{}{}", journey_text(fabric, there), journey_text(fabric, back),
             doubts_text(fabric));
  return is_cut_off(fabric.inventory, there) || is_cut_off(fabric.inventory, back)
             ? ExitStatus::findings
             : ExitStatus::clean;
}

ExitStatus print_one(const ShownFabric& fabric, const Sought& sought) {
  std::vector<std::string> texts;
  if (sought.kind == Sought::Kind::host) {
    texts.push_back(host_text(fabric, *sought.hosts.hosts[0]));
  } else {
    for (const Named& node : sought.nodes) texts.push_back(node_text(fabric, node));
  }
  fmt::print("{}{}", fmt::join(texts, "\n"), doubts_text(fabric));
  return ExitStatus::clean;
}

ExitStatus print_job(const ShownFabric& fabric, const FoundHosts& hosts,
                     const std::optional<routing::Graph>& graph, std::string why_no_graph) {
  ShownJob job{.found = hosts,
               .rails = rails_of_job(fabric.inventory, hosts.hosts),
               .graph = graph ? &*graph : nullptr,
               .why_no_graph = std::move(why_no_graph)};
  job.apart = hosts_kept_apart(fabric.inventory, job.rails);
  if (graph) job.flows = flows_of_job(fabric.inventory, *graph, job.rails);
  fmt::print("{}{}", job_text(fabric, job), doubts_text(fabric));
  if (job.flows.broken > 0 || !std::ranges::all_of(job.apart, &KeptApart::only_at_index_0))
    return ExitStatus::findings;
  if (hosts.unknown.empty()) return ExitStatus::clean;
  return fabric.is_partial() ? ExitStatus::could_not_test : ExitStatus::findings;
}

// A number is taken for a LID.
void point_to_partition(const Inventory& record, const std::string& name) {
  const auto number = name.starts_with("0x") ? parse_hex(name) : std::nullopt;
  if (number && *number <= UINT16_MAX && record.partition(partition_of(static_cast<PKey>(*number))))
    fmt::print("{} is also a partition: see `ibconform partitions`.\n\n", name);
}

struct ShowCommand {
  std::vector<std::string> words;
  std::vector<std::string> records;
  std::vector<std::string> routes;
  ConnectionFlags connection;

  void declare(Flags& flags) {
    flags
        .add("node", words,
             "A name, a LID or a GUID, and maybe :PORT; two of them; or a job's hosts, as in "
             "'gpu[01-16]'")
        .value_name("NODE")
        .required();
    flags
        .add("--inventory", records,
             "Look in any record that diff takes; with several, oldest first, say what changed")
        .value_name("FILE");
    flags
        .add("--routes", routes,
             "With --inventory: saved routes, or a dump of the tables; may be repeated")
        .value_name("FILE");
    connection.declare(flags);
    connection.declare_no_routes(flags);
    connection.declare_replay(flags);
  }

  // Of `--inventory day*.json`, the shell gives the flag only the first.
  void take_records_from_words() {
    const auto is_a_name = [](const std::string& word) {
      std::error_code absent;
      return word.find_first_of("./") == word.npos ||
             !std::filesystem::is_regular_file(word, absent);
    };
    const auto files = std::stable_partition(words.begin(), words.end(), is_a_name);
    if (files == words.begin()) return;
    records.insert(records.end(), files, words.end());
    words.erase(files, words.end());
  }

  ExitStatus show_live(const NameMap& names) const {
    const std::unique_ptr<Session> session = connection.open(Level::read);
    LiveLookup lookup(session->fabric, names);
    const HostIndex hosts(lookup.inventory(), names);
    const ShownFabric fabric{lookup.inventory(), names, hosts, true};
    const Sought sought = seek(fabric.inventory, hosts, words, naming_in(fabric));
    if (sought.kind == Sought::Kind::job)
      return show_live_job(session->fabric, lookup, fabric, sought.hosts);
    for (const Named& each : sought.nodes) lookup.look_closer(each.node);
    if (sought.kind != Sought::Kind::pair) return print_one(fabric, sought);
    return print_journeys(fabric, sought,
                          [&](Terminus from, Terminus to) { return lookup.journey(from, to); });
  }

  static ExitStatus show_live_job(Fabric& live, LiveLookup& lookup, const ShownFabric& fabric,
                                  const FoundHosts& hosts) {
    lookup.add_pkeys();
    lookup.add_hidden_cables();
    std::optional<routing::Graph> graph;
    std::string obstacle;
    try {
      graph.emplace(traffic_of(live));
    } catch (const RoutesNotRead&) {
      obstacle = "--no-routes leaves the forwarding tables unread";
    } catch (const TableRefused& refusal) {
      obstacle = refusal.what();
    }
    return print_job(fabric, hosts, graph, obstacle);
  }

  ExitStatus show_recorded(const NameMap& names) const {
    const Inventory record = read_inventory(records[0]);
    std::optional<routing::Graph> graph;
    if (!routes.empty()) {
      const routing::Parts cables = recorded_cabling(record);
      graph = read_routes_files(routes, names, &cables).graph;
      require_same_fabric({*graph, routes.front()}, Population(record));
    }
    const HostIndex hosts(record, names);
    const ShownFabric fabric{record, names, hosts};
    point_to_partition(record, words[0]);
    const Sought sought = seek(record, hosts, words, naming_in(fabric));
    if (sought.kind == Sought::Kind::job)
      return print_job(fabric, sought.hosts, graph, record_has_no_routes);
    if (sought.kind != Sought::Kind::pair) return print_one(fabric, sought);
    bool lacks_route = false;
    const ExitStatus status = print_journeys(fabric, sought, [&](Terminus from, Terminus to) {
      Journey journey{.from = from, .to = to, .route_note = record_has_no_routes};
      look_up_path(record, journey);
      if (graph) follow_route(record, *graph, journey);
      lacks_route |= graph && journey.end == routing::RouteEnd::unseen;
      return journey;
    });
    return status == ExitStatus::clean && lacks_route ? ExitStatus::could_not_test : status;
  }

  // One record is in memory at a time. The name must be in one of them at least.
  ExitStatus show_history(const NameMap& names) const {
    History history;
    std::optional<UnknownName> unknown;
    bool was_found = false;
    for (const std::string& path : records) {
      const Inventory record = read_inventory(path);
      const HostIndex hosts(record, names);
      std::vector<Named> nodes;
      try {
        nodes = seek(record, hosts, words, naming_in({record, names, hosts})).nodes;
        was_found = true;
      } catch (const UnknownName& error) {
        unknown = error;
      }
      history.add(record, nodes, names);
    }
    if (!was_found) throw UsageError(unknown->what());
    fmt::print("{}", history_text(history, records.size()));
    return ExitStatus::clean;
  }

  ExitStatus operator()() {
    take_records_from_words();
    if (records.size() != 1 && !routes.empty()) {
      throw UsageError(
          "--routes needs --inventory, with the one record or topology that they go with");
    }
    connection.replay_after_run(!records.empty());
    const NameMap names = read_name_map(connection.name_map);
    if (records.size() > 1) return show_history(names);
    return records.empty() ? show_live(names) : show_recorded(names);
  }
};

const CommandRegistration show_command(
    {"show", "Show a node, a host, the route between two, or why a job is slow. Read-only",
     "  ibconform show node017 --smkey-file key\n"
     "  ibconform show node017 storage:2\n"
     "  ibconform show 'gpu[01-16]' --inventory fabric.json --routes routes.json\n"
     "  ibconform show gpu04 --inventory monday.json --inventory friday.json",
     action_of<ShowCommand>, Job::look_up});

}  // namespace
}  // namespace ibconform
