// Forwarding tables from files: our own, or the dumps of OpenSM, ibdiagnet, dump_fts and ibroute.
#pragma once

#include "harness/base/files.h"
#include "harness/routing/lanes.h"

namespace ibconform::routing {

constexpr size_t max_routes_bytes = 2048 * mebibyte;
constexpr size_t max_saved_switches = 8192;

struct SavedRoutes {
  Graph graph;
  Lanes lanes;
};

// Gives the ends and cables in a file of another kind, or nothing if it does not know the kind.
using TopologyReader = std::function<std::optional<Parts>(const TextFile& file)>;

// The files are recognised by their content, in any order. One must give the cables, unless
// there are `known_cables`.
// `names` are by node GUID, and go before the files' own. Throws a UsageError that names the file
// and the line.
SavedRoutes read_routes(std::span<const TextFile> files, const TopologyReader& read_topology = {},
                        const std::map<Guid, std::string>& names = {},
                        const Parts* known_cables = nullptr);

// The content of our own file. The same graph always gives the same bytes.
std::string routes_json(const Graph& graph, const Lanes& lanes);

}  // namespace ibconform::routing
