// opensm-subnet.lst, which has a line for each direction of each cable, and ibdiagnet's .lst, which
// has the same line once for each cable.
#pragma once

#include <functional>

#include "harness/base/files.h"
#include "harness/wire/types.h"

namespace ibconform::routing {

struct ListedPort {
  NodeType type = NodeType::adapter;
  bool runs_sm = false;
  uint8_t port_count = 0;
  Guid system_guid{};
  Guid node_guid{};
  Guid port_guid{};
  uint32_t vendor = 0;
  uint16_t device = 0;
  std::string_view description;  // A view into the file.
  Lid lid{};
  uint8_t number = 0;
};

// The width and the speed are zero where OpenSM wrote ??, as it does for one that is newer than it.
struct ListedLink {
  size_t line = 0;
  ListedPort near, far;
  Width width{};
  Speed speed{};
  bool fdr10 = false;
  PortState state{};  // Of the near port.
};

bool is_subnet_list(const TextFile& file);
bool is_list_of_ibdiagnet(const TextFile& file);

// Throws a UsageError that names the line, also where the file shows that it is cut short.
void read_subnet_list(const TextFile& file, const std::function<void(const ListedLink&)>& take);

}  // namespace ibconform::routing
