#include "harness/inventory/lookup/journey.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/base/errors.h"
#include "harness/inventory/planes.h"

namespace ibconform {
namespace {

using routing::End;
using routing::RouteEnd;

const End* end_with_guid(const routing::Graph& graph, Guid guid) {
  const auto found = std::ranges::find(graph.ends(), guid, &End::guid);
  return found == graph.ends().end() ? nullptr : &*found;
}

std::string why_it_stops(const routing::Graph& graph, RouteEnd end, const End& last, Lid lid) {
  if (end == RouteEnd::loop) return fmt::format("LID {} goes round in a loop", to_text(lid));
  if (end == RouteEnd::wrong_port)
    return fmt::format("\"{}\" does not hold LID {}", last.name, to_text(lid));
  if (!last.is_switch()) return fmt::format("the cable of \"{}\" is not in view", last.name);
  const int at = graph.holder_of(last.lid);
  if (!graph.has_table(at)) return fmt::format("the table of \"{}\" is not at hand", last.name);
  if (end == RouteEnd::no_entry)
    return fmt::format("\"{}\" has no entry for LID {}", last.name, to_text(lid));
  return fmt::format("\"{}\" sends LID {} to port {}, {}", last.name, to_text(lid),
                     graph.entries(lid)[at],
                     end == RouteEnd::dead_port ? "which is down or does not exist"
                                                : "whose cable is not in view");
}

const MemberPath* member_path(const Inventory& record, Guid from, Guid to) {
  if (!record.partitions) return nullptr;
  const MemberPath* found = nullptr;
  for (const RecordedPartition& partition : *record.partitions) {
    for (const MemberPath& path : partition.paths) {
      if (path.from == from && path.to == to && (!found || !found->parameters)) found = &path;
    }
  }
  return found;
}

}  // namespace

Terminus terminus_of(const Inventory& fabric, const Named& named, const NameMap& names) {
  const RecordedNode& node = *fabric.node(named.node);
  for (const RecordedPort& port : node.ports) {
    const bool meant = node.is_switch() || named.port.value_or(port.number) == port.number;
    if (meant && port.lid != Lid{}) return {{node.guid, port.number}, named.lid.value_or(port.lid)};
  }
  throw UsageError(fmt::format("\"{}\" has no LID{}, so nothing leads there",
                               shown_name(node, names),
                               named.port ? fmt::format(" on port {}", *named.port) : ""));
}

std::vector<Journey> journeys_by_plane(const Inventory& fabric, Terminus from, Terminus to,
                                       const Travel& travel) {
  std::vector<Journey> journeys;
  for (const RecordedPort* plane : planes_of(fabric.owner(from.port), fabric.at(from.port)))
    journeys.push_back(travel({{from.port.node, plane->number}, from.lid}, to));
  return journeys;
}

bool is_cut_off(const Inventory& fabric, const std::vector<Journey>& by_plane) {
  const PortAddress to = by_plane.front().to.port;
  const auto fails = [](const Journey& each) { return each.refused || is_broken(each.end); };
  return planes_of(fabric.owner(to), fabric.at(to)).size() > 1
             ? std::ranges::any_of(by_plane, fails)
             : std::ranges::all_of(by_plane, fails);
}

void follow_route(const Inventory& fabric, const routing::Graph& graph, Journey& journey) {
  const RecordedPort& target = fabric.at(journey.to.port);
  const End* source = end_with_guid(graph, fabric.at(journey.from.port).guid);
  const End* destination = end_with_guid(graph, target.guid);
  journey.hops.clear();
  if (!source || !destination) {
    journey.end = RouteEnd::unseen;
    journey.route_note = "the routes have no port " +
                         to_text(source ? target.guid : fabric.at(journey.from.port).guid);
    return;
  }
  for (const End& plane : graph.planes_at(source->lid)) {
    if (plane.port == journey.from.port.port) source = &plane;
  }
  const Lid lid = destination->lid + (raw(journey.to.lid) - raw(target.lid));
  const routing::Route route = walk(graph, *source, lid);
  const End* last = source;
  for (size_t index = 0; index + 1 < route.ports.size(); index += 2) {
    const PortId entry = route.ports[index + 1];
    const int holder = graph.holder_of(entry.lid);
    if (holder == routing::none) break;
    last = &graph.ends()[holder];
    std::optional<PortAddress> recorded = fabric.address_of(last->guid);
    if (recorded) recorded->port = entry.port;
    if (recorded && !fabric.port(*recorded)) recorded.reset();
    journey.hops.push_back(
        {route.ports[index].port, {last->name, last->guid, entry.port, last->lid}, recorded});
  }
  journey.end = route.end;
  journey.route_note = route.arrived() ? "" : why_it_stops(graph, route.end, *last, lid);
}

void look_up_path(const Inventory& record, Journey& journey) {
  const RecordedPort& from = record.at(journey.from.port);
  const RecordedPort& to = record.at(journey.to.port);
  const std::string apart = why_kept_apart(from, to);
  if (record.has_paths && record.recorded_by && record.recorded_by->port_guid == from.guid) {
    journey.path = to.path;
    journey.refused = !to.path;
  } else if (const MemberPath* path = member_path(record, from.guid, to.guid)) {
    journey.path = path->parameters;
    journey.refused = !path->parameters;
  } else {
    journey.refused = !apart.empty();
  }
  if (journey.refused) {
    journey.path_note = apart.empty() ? "the SA gave none when the record was made" : apart;
  } else if (!journey.path) {
    journey.path_note = record.has_paths
                            ? "an inventory has only the paths from the recording "
                              "port, and a few in each partition"
                            : "only the SA knows paths, and none is read from this file";
  } else if (!record.has_path_sls) {
    journey.path_note = "the SA draws the SL anew for each query";
  } else if (journey.to.lid != to.lid) {
    journey.path_note = "this is the path to the port's first LID";
  }
}

std::optional<std::vector<PKey>> shared_partitions(const RecordedPort& one,
                                                   const RecordedPort& other) {
  if (!one.pkeys || !other.pkeys) return std::nullopt;
  std::set<PKey> shared;
  for (const PKey key : *one.pkeys) {
    if (std::ranges::any_of(*other.pkeys, [&](PKey theirs) { return can_talk(key, theirs); }))
      shared.insert(PKey{partition_of(key)});
  }
  return std::vector(shared.begin(), shared.end());
}

std::string why_kept_apart(const RecordedPort& one, const RecordedPort& other) {
  const auto shared = shared_partitions(one, other);
  if (!shared || !shared->empty()) return "";
  std::set<std::string> limited;
  for (const PKey key : *one.pkeys) {
    if (is_valid(key) && std::ranges::count(*other.pkeys, key) > 0) limited.insert(to_text(key));
  }
  if (limited.empty()) return "the two ports share no partition";
  return fmt::format("both ports are limited members of {}, and they share no other partition",
                     fmt::join(limited, " and "));
}

std::string why_not_at_index_0(const RecordedPort& one, const RecordedPort& other) {
  if (!one.pkeys || !other.pkeys) return "";
  const PKey first = one.pkeys->empty() ? PKey{} : one.pkeys->front();
  const PKey second = other.pkeys->empty() ? PKey{} : other.pkeys->front();
  if (can_talk(first, second)) return "";
  if (first == second && is_valid(first))
    return "both ports have the limited key " + to_text(first) + " there";
  return fmt::format("the ports have {} and {} there", to_text(first), to_text(second));
}

}  // namespace ibconform
