// osmtest.dat against the live fabric. The file lists the paths of all pairs; we fetch them one
// source at a time.
#pragma once

#include "harness/fabric/fabric.h"
#include "harness/inventory/formats/osmtest_dat.h"
#include "harness/results/results.h"

namespace ibconform {

struct AllPairsCost {
  size_t queries = 0;
  size_t paths = 0;  // At most: partitions leave some out.

  size_t file_bytes() const;
  std::string describe() const;
};

AllPairsCost all_pairs_cost(Fabric& fabric);

// The text of the file.
std::string record_osmtest_dat(Fabric& fabric, bool with_paths);

// Compares the ends and the P_Key of every path, as osmtest does.
std::vector<Finding> compare_all_pairs(Fabric& fabric, const OsmtestDat& recorded);

}  // namespace ibconform
