// The topology files that ibnetdiscover prints, and those written for ibsim in the same form.
#pragma once

#include <string_view>

#include "harness/base/files.h"
#include "harness/inventory/topology.h"

namespace ibconform {

constexpr size_t max_topology_bytes = 256 * mebibyte;
constexpr size_t max_topology_nodes = 100'000;
constexpr size_t max_topology_ports = 4'000'000;
constexpr uint64_t max_topology_port = 254;

enum class ScanForm { none, topology, port_list, node_list };
ScanForm form_of_scan(const TextFile& file);

// Sentences on what the scan may have missed.
std::vector<std::string> doubts_about_scan(const TextFile& file);

// A port that no SM has configured shows LID 0 or 65535.
constexpr uint16_t unicast_or_none(uint64_t lid) {
  return lid <= 0xbfff ? static_cast<uint16_t>(lid) : 0;
}

// Throws a UsageError that names the line. A node that the file gives no GUID gets zero.
topology::Topology parse_ibnetdiscover(const TextFile& file);

}  // namespace ibconform
