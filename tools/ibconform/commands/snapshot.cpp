#include <fmt/core.h>

#include <cstdio>

#include "harness/base/file_roles.h"
#include "harness/base/text.h"
#include "harness/fabric/live_deadlock.h"
#include "harness/inventory/capture/capture.h"
#include "harness/inventory/formats/inventory_file.h"
#include "harness/routing/formats/saved_routes.h"
#include "tools/ibconform/cli/wait_ready.h"

namespace ibconform {
namespace {

struct Snapshot {
  ConnectionFlags connection;
  WaitReady wait;
  std::string output;
  std::string routes;

  void declare(Flags& flags) {
    flags.add("-o,--output", output, "Where to write the inventory; - for standard output")
        .output()
        .required();
    flags.add("--routes", routes, "Also save the forwarding tables, for `routes`").output();
    wait.declare(flags);
    connection.declare(flags);
    connection.declare_no_routes(flags);
    connection.declare_replay(flags);
  }

  ExitStatus operator()() {
    connection.replay_after_run();
    try {
      return record();
    } catch (const WrongMaster& wrong) {
      fmt::print(stderr, "FAILED: {}, so nothing was recorded\n", wrong.what());
      return ExitStatus::findings;
    }
  }

  ExitStatus record() const {
    if (!routes.empty() && connection.no_routes) {
      throw UsageError("--routes needs the forwarding tables, which --no-routes leaves unread");
    }
    std::FILE* console = console_beside({output, routes});

    const std::unique_ptr<Session> session = wait.open(connection, Level::read);
    const Inventory inventory = capture_inventory(session->fabric);
    // The search asks for the SLs and lanes that the file needs to give the same loops.
    std::optional<LiveDeadlock> live;
    if (!routes.empty()) live = search_for_deadlock(session->fabric);
    write_file(output, inventory_json(inventory));
    if (live) write_file(routes, routes_json(live->graph, live->lanes));

    fmt::print(console, "{}\n\nRecorded {} in {}\n", trim(session->describe()), inventory.summary(),
               printable(output));
    if (live) {
      fmt::print(console, "Saved the routes in {}\n", printable(routes));
      for (const Note& note : live->notes) fmt::print(console, "{}\n", note.sentence());
    }
    for (const std::string& gap : inventory.not_recorded) {
      fmt::print(console, "Not recorded: {}\n", gap);
    }
    return ExitStatus::clean;
  }
};

const CommandRegistration snapshot_command({"snapshot",
                                            "Record the fabric in an inventory. Read-only",
                                            "  ibconform snapshot --smkey-file key -o before.json",
                                            action_of<Snapshot>});

}  // namespace
}  // namespace ibconform
