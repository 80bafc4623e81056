// The SA and the dumps of tables show one route for each pair. Under adaptive routing a switch may
// choose among several, and nothing that ibconform reads says whether that is on.
#pragma once

#include "harness/base/note.h"
#include "harness/configuration/sm_options.h"
#include "harness/results/sm_profile.h"
#include "harness/routing/graph.h"

namespace ibconform {

// What is known of the SM that made the routes.
struct RoutingSm {
  SmProfile named;             // By --sm or by its own banner, and not merely assumed.
  bool sa_is_nvidias = false;  // By its capability bits.
  const SmOptions* options = nullptr;
};

// Says what the static routes leave unproven, unless adaptive routing can be ruled out.
std::optional<Note> adaptive_routing_note(const routing::Graph& cabling, const RoutingSm& sm);

}  // namespace ibconform
