// A cabling plan: a spreadsheet with a row for each cable, saved as CSV.
#pragma once

#include <array>

#include "harness/base/files.h"
#include "harness/inventory/inventory.h"

namespace ibconform::cabling {

struct PlannedEnd {
  std::string node;  // As it was written: not safe to print.
  uint8_t port = 0;
};

struct PlannedCable {
  size_t line = 0;
  std::array<PlannedEnd, 2> ends;
  std::optional<LinkMode> link;
};

struct Plan {
  std::string path;
  std::vector<PlannedCable> cables;  // A cable may be there twice, once from each end.
};

// Both throw a UsageError that gives the line.
Plan parse_plan(const TextFile& file);
Plan read_plan(const std::string& path);

}  // namespace ibconform::cabling
