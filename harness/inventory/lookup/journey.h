// The way from one port to another: the path that the SA gives, and the hops that packets take.
#pragma once

#include <functional>

#include "harness/fabric/subject.h"
#include "harness/inventory/lookup/node_names.h"
#include "harness/routing/walk.h"

namespace ibconform {

struct Terminus {
  PortAddress port;  // An end port.
  Lid lid{};         // One of its LIDs.
};

// The port that the name says, else an adapter's first with a LID, or a switch's port 0.
// Throws UsageError if it has no LID.
Terminus terminus_of(const Inventory& fabric, const Named& named, const NameMap& names);

struct Journey {
  struct Hop {
    uint8_t exit = 0;
    NamedPort entry;
    std::optional<PortAddress> recorded;  // The same port in the inventory, if it is there.
  };

  Terminus from, to;
  std::optional<PathParameters> path;
  bool refused = false;  // The SA has no such path. With neither this nor a path, it is not known.
  std::string path_note;

  std::vector<Hop> hops;
  routing::RouteEnd end = routing::RouteEnd::unseen;
  std::string route_note;  // Why it does not arrive.
};

using Travel = std::function<Journey(Terminus from, Terminus to)>;
// One journey from each plane of the port, or just one if it has none.
std::vector<Journey> journeys_by_plane(const Inventory& fabric, Terminus from, Terminus to,
                                       const Travel& travel);
// Between two ports with planes, all must arrive. To a port without any, one is enough.
bool is_cut_off(const Inventory& fabric, const std::vector<Journey>& by_plane);

// Fills in the hops. The graph may be of another time than the inventory, so ports go by GUID.
void follow_route(const Inventory& fabric, const routing::Graph& graph, Journey& journey);

// Fills in the path, as far as the record has it.
void look_up_path(const Inventory& record, Journey& journey);

// The partitions in which two ports may talk. Nothing unless both P_Key tables are known.
std::optional<std::vector<PKey>> shared_partitions(const RecordedPort& one,
                                                   const RecordedPort& other);

// Why the P_Key tables keep two ports apart; empty if they do not, or are not known.
std::string why_kept_apart(const RecordedPort& one, const RecordedPort& other);
// Likewise, why they cannot talk by the keys at index 0, which many libraries use.
std::string why_not_at_index_0(const RecordedPort& one, const RecordedPort& other);

}  // namespace ibconform
