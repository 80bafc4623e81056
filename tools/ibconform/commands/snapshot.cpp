#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "harness/base/file_roles.h"
#include "harness/base/text.h"
#include "harness/inventory/capture/capture.h"
#include "harness/inventory/formats/inventory_file.h"
#include "tools/ibconform/cli/wait_ready.h"

namespace ibconform {
namespace {

struct Snapshot {
  ConnectionFlags connection;
  WaitReady wait;
  std::string output;

  ExitStatus operator()() const {
    std::FILE* console = destination_of(output).descriptor == STDOUT_FILENO ? stderr : stdout;

    const std::unique_ptr<Session> session = wait.open(connection, Level::read);
    const Inventory inventory = capture_inventory(session->fabric);
    write_file(output, inventory_json(inventory));

    fmt::print(console, "{}\n\nRecorded {} in {}\n", trim(session->describe()), inventory.summary(),
               printable(output));
    for (const std::string& gap : inventory.not_recorded) {
      fmt::print(console, "Not recorded: {}\n", gap);
    }
    return ExitStatus::clean;
  }
};

Action declare(Flags& flags) {
  const auto snapshot = std::make_shared<Snapshot>();
  flags.add("-o,--output", snapshot->output, "Where to write the inventory; - for standard output")
      .output()
      .required();
  snapshot->wait.declare(flags);
  snapshot->connection.declare(flags);
  snapshot->connection.declare_no_routes(flags);
  return [snapshot] { return (*snapshot)(); };
}

const CommandRegistration registration({"snapshot", "Record the fabric in an inventory. Read-only",
                                        "  ibconform snapshot --smkey-file key -o before.json",
                                        declare});

}  // namespace
}  // namespace ibconform
