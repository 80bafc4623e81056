// The readers that read_routes chooses among.
#pragma once

#include "harness/routing/formats/saved_routes.h"
#include "harness/routing/formats/subnet_list.h"

namespace ibconform::routing {

struct Draft {
  Parts parts;
  Lanes lanes;
};

Draft parse_routes_json(const TextFile& file);

Parts parse_subnet_list(const TextFile& file);
// The list has no LMC, so each port gets the LIDs that its own switch sends to it.
void infer_lmc(Parts& parts);

// Linear or multicast tables, SL-to-VL maps, or the SLs of paths.
bool is_table_dump(const TextFile& file);
void add_table_dump(const TextFile& file, Draft& draft);

}  // namespace ibconform::routing
