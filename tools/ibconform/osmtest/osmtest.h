// osmtest's flows, for the scripts that call it. docs/guides/osmtest.md lists what differs.
#pragma once

#include "harness/inventory/formats/osmtest_dat.h"
#include "tools/ibconform/cli/connection.h"
#include "tools/ibconform/cli/report_flags.h"

namespace ibconform {

ExitStatus osmtest(const std::vector<std::string>& words);

// osmtest's command line, with our flags for keys, safety and reports.
struct OsmtestArguments {
  std::string flow = "a";
  std::string inventory = "osmtest.dat";
  std::string log_file;
  bool with_paths = true;
  bool list_ports = false;
  bool help = false;
  uint64_t stress_kind = 1;
  uint64_t multicast_mode = 1;
  uint64_t wait_seconds = 10;
  Level level = Level::read;
  ConnectionFlags connection;
  ReportFlags reports;
};

// Throws UsageError.
OsmtestArguments parse_osmtest_arguments(std::vector<std::string> words);

extern const char* const osmtest_flags;
extern const char* const osmtest_help_ending;

// osmtest.dat lists the paths of all pairs; we fetch them one source at a time.
struct AllPairsCost {
  size_t queries = 0;
  size_t paths = 0;  // At most: partitions leave some out.

  size_t file_bytes() const;
  std::string describe() const;
};

AllPairsCost all_pairs_cost(Fabric& fabric);

// The text of osmtest.dat.
std::string record_osmtest_dat(Fabric& fabric, bool with_paths);

// Compares the ends and the P_Key of every path, as osmtest does.
std::vector<Finding> compare_all_pairs(Fabric& fabric, const OsmtestDat& recorded);

// Flow f: osmtest's four kinds of load, one request at a time.
void stress_serially(Fabric& fabric, uint64_t kind, CaseResult& result);

// Flow t: waits for an operator to take a port down or bring one up.
void await_port_trap(Client& client, std::chrono::seconds wait, CaseResult& result);

}  // namespace ibconform
