#include <fmt/core.h>

#include "harness/base/screen.h"
#include "harness/intent/inquiry.h"
#include "harness/inventory/capture/capture.h"
#include "harness/inventory/formats/inventory_file.h"
#include "reports/console/reach_report.h"
#include "reports/json/reach_json.h"
#include "tools/ibconform/cli/connection.h"
#include "tools/ibconform/cli/partition_names.h"
#include "tools/ibconform/cli/report_flags.h"

namespace ibconform {
namespace {

struct PartitionsCommand {
  std::string record;
  std::string partition_file;
  ReportFlags reports;
  ConnectionFlags connection;

  void declare(Flags& flags) {
    flags.add("record", record, "What `snapshot` recorded; without it, the live fabric")
        .value_name("RECORD");
    declare_partition_names(flags, partition_file);
    flags.add("--json", reports.json, "Write the classes and the partitions as JSON").output();
    flags.add("-v,--verbose", reports.verbose, "List every class and every host");
    connection.declare(flags);
    connection.declare_replay(flags);
  }

  Inventory read_fabric() const {
    if (!record.empty()) return read_inventory(record);
    return capture_inventory(connection.open(Level::read)->fabric,
                             {.routing = false, .probes = false});
  }

  ExitStatus operator()() {
    connection.replay_after_run(!record.empty());
    const PartitionNames names =
        read_partition_names(partition_file, record.empty() && !connection.replay);
    const Inventory fabric = read_fabric();
    const intent::BlindSpots blind = intent::blind_spots_of(fabric);
    if (!blind.keys.empty()) throw CouldNotTest(blind.keys);
    const HostIndex index(fabric, read_name_map(connection.name_map));
    const Reach reach(index);
    std::string gap = blind.hosts;
    if (!reach.unknown.empty())
      gap = "no P_Key table is known for " + hosts_in_brief(index, reach.unknown);
    reports.publish({{reports.json, [&] { return reach_json(fabric, reach, names, gap.empty()); }}},
                    "", [&](ConsoleStyle style) {
                      return reach_text(fabric, index, reach, names, style) +
                             (gap.empty() ? "" : '\n' + wrapped("Incomplete: ", gap, 2));
                    });
    return gap.empty() ? ExitStatus::clean : ExitStatus::could_not_test;
  }
};

const CommandRegistration partitions_command(
    {"partitions", "Show who can reach whom, and through which partition. Read-only",
     "  ibconform partitions --smkey-file key\n"
     "  ibconform partitions fabric.json --partitions partitions.conf --json reach.json",
     action_of<PartitionsCommand>, Job::look_up});

}  // namespace
}  // namespace ibconform
