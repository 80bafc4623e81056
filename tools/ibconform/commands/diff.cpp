#include <fmt/core.h>

#include <future>

#include "harness/base/terminal.h"
#include "harness/base/text.h"
#include "harness/inventory/capture/capture.h"
#include "harness/inventory/formats/inventory_file.h"
#include "reports/console/diff_report.h"
#include "reports/html/html.h"
#include "tools/ibconform/cli/diff_flags.h"
#include "tools/ibconform/cli/report_flags.h"
#include "tools/ibconform/cli/wait_ready.h"

namespace ibconform {
namespace {

struct DiffCommand {
  std::string before_path;
  std::string after_path;
  std::string json;
  std::string html;
  bool strict = false;
  bool verbose = false;
  DiffFlags choices;
  WaitReady wait;
  ConnectionFlags connection;

  void declare(Flags& flags) {
    flags.add("before", before_path, "An inventory, ibnetdiscover's output or an osmtest.dat")
        .value_name("FILE")
        .required();
    flags.add("after", after_path, "The same; without it, the live fabric").value_name("FILE");
    choices.declare(flags);
    flags.add("--strict", strict, "Count minor changes, such as renames, as findings");
    flags.add("--json", json, "Write every change as JSON").output();
    flags.add("--html", html, "Write a self-contained HTML page").output();
    flags.add("-v,--verbose", verbose, "List every change and every object");
    wait.declare(flags);
    connection.declare(flags);
    connection.declare_no_routes(flags);
  }

  std::pair<Inventory, Inventory> read_both() const {
    if (!after_path.empty()) {
      auto after = std::async(std::launch::async, read_inventory, after_path);
      Inventory before = read_inventory(before_path);
      return {std::move(before), after.get()};
    }
    Inventory before = read_inventory(before_path);
    const std::unique_ptr<Session> session = wait.open(connection, Level::read);
    fmt::print(stderr, "{}\n\n", trim(session->describe()));
    Inventory after = capture_inventory(session->fabric, {.routing = before.routing.has_value()});
    return {std::move(before), std::move(after)};
  }

  ExitStatus operator()() const {
    if (wait.seconds > 0 && !after_path.empty()) {
      throw UsageError("--wait-ready is for the live fabric: leave out the second file");
    }
    const ReportFlags reports{.json = json, .html = html};
    const DiffOptions options = choices.options(read_name_map(connection.name_map));
    const auto [before, after] = read_both();
    const Diff diff = diff_inventories(before, after, options);
    if (!json.empty()) write_file(json, diff_json(diff, strict));
    if (!html.empty()) write_file(html, diff_html(diff, before, after, options.names, strict));
    reports.print(diff_text(diff, strict, {.colour = colour_wanted(), .verbose = verbose}));
    return exit_status(diff, strict);
  }
};

Action declare_diff(Flags& flags) {
  const auto command = std::make_shared<DiffCommand>();
  command->declare(flags);
  return [command] { return (*command)(); };
}

const CommandRegistration diff_command(
    {"diff", "Say what changed between two inventories, or since one was recorded",
     "  ibconform diff before.json after.json\n"
     "  ibconform diff before.json --smkey-file key --wait-ready 300 --accept planned.txt",
     declare_diff});

}  // namespace
}  // namespace ibconform
