// XDR splits a port into planes: narrow ports of one node that share a GUID and a LID. Each is
// cabled to another node of the same switch, and those nodes share a system image GUID.
#pragma once

#include "harness/inventory/inventory.h"

namespace ibconform {

// In order, with `port` among them. Just that one if it is no plane.
std::vector<const RecordedPort*> planes_of(const RecordedNode& node, const RecordedPort& port);
// It is a plane, and another comes before it.
bool is_a_later_plane(const RecordedNode& node, const RecordedPort& port);
// The link of the port as a whole: four planes of 1x XDR make 4x XDR.
LinkMode whole_link(const RecordedNode& node, const RecordedPort& port);

bool has_planes(const Inventory& fabric);
// Only in a fabric that has planes does that make them the planes of one switch.
bool are_in_one_box(const RecordedNode& one, const RecordedNode& other);

}  // namespace ibconform
