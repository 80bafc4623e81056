#include <fmt/core.h>

#include <cstdio>

#include "harness/base/text.h"
#include "harness/inventory/capture.h"
#include "harness/inventory/inventory_file.h"
#include "tools/ibconform/wait_ready.h"

namespace ibconform {
namespace {

struct Snapshot {
  ConnectionFlags connection;
  WaitReady wait;
  std::string output;

  ExitStatus operator()() const {
    const bool piped = output == "-" || output == "/dev/stdout";
    const std::string path = piped ? "/dev/stdout" : output;
    std::FILE* console = piped ? stderr : stdout;
    require_writable(path);

    const std::unique_ptr<Session> session = wait.open(connection, Level::read);
    const Inventory inventory = capture_inventory(session->fabric);
    write_file(path, inventory_json(inventory));

    fmt::print(console, "{}\n\nRecorded {} in {}\n", trim(session->describe()), inventory.summary(),
               printable(path));
    for (const std::string& gap : inventory.not_recorded) {
      fmt::print(console, "Not recorded: {}\n", gap);
    }
    return ExitStatus::clean;
  }
};

Action declare(Flags& flags) {
  const auto snapshot = std::make_shared<Snapshot>();
  flags.add("-o,--output", snapshot->output, "Where to write the inventory; - for standard output")
      .value_name("FILE")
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
