// The readers that read_routes chooses among.
#pragma once

#include <set>

#include "harness/routing/formats/saved_routes.h"
#include "harness/routing/formats/subnet_list.h"

namespace ibconform::routing {

struct Draft {
  Parts parts;
  Lanes lanes;
  // What the dumps began to list, by which wholeness.cpp tells whether they came to an end.
  std::string lane_maps_file;
  std::string trees_file;
  bool trees_list_every_switch = false;  // Even one that is in no tree.
  std::set<Lid> switches_with_trees;
  std::set<Lid> last_switches_with_trees;  // Of each file.
};

Draft parse_routes_json(const TextFile& file);

Parts parse_subnet_list(const TextFile& file);
// The list has no LMC, so each port gets the LIDs that its own switch sends to it.
void infer_lmc(Parts& parts);

// Linear or multicast tables, SL-to-VL maps, or the SLs of paths.
bool is_table_dump(const TextFile& file);
void add_table_dump(const TextFile& file, Draft& draft);

// A file that is cut between two lines may look whole by itself. These hold the files to each
// other, and throw a UsageError that names the one that lacks something.
void require_used_cables(const Parts& parts, const TextFile& cabling);
void require_whole_dumps(const Draft& draft);

}  // namespace ibconform::routing
