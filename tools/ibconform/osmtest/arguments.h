// osmtest's command line, with our flags for keys, safety and reports.
#pragma once

#include "tools/ibconform/cli/connection.h"
#include "tools/ibconform/cli/report_flags.h"

namespace ibconform {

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

}  // namespace ibconform
