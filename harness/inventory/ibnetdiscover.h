// The topology files that ibnetdiscover prints, and those written for ibsim in the same form.
#pragma once

#include <string_view>

#include "harness/base/files.h"
#include "harness/inventory/topology.h"

namespace ibconform {

constexpr size_t max_topology_bytes = 256 * mebibyte;

bool looks_like_ibnetdiscover(const TextFile& file);

// Throws a UsageError that names the line. A node that the file gives no GUID gets zero.
topology::Topology parse_ibnetdiscover(const TextFile& file);

}  // namespace ibconform
