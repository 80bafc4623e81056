#include <fmt/core.h>

#include "harness/base/standard_input.h"
#include "harness/base/text.h"
#include "harness/inventory/formats/inventory_file.h"
#include "tools/ibconform/cli/lab_flags.h"
#include "tools/lab/control/control.h"
#include "tools/lab/faults/catalogue.h"
#include "tools/lab/process/trouble.h"
#include "tools/lab/twin/twin.h"

namespace ibconform {
namespace {

struct Arguments {
  LabFlags lab;
  std::string fabric = "plain";
  std::string topology;
  std::optional<unsigned> fat_tree;
  std::string host;
  bool list = false;
  bool list_faults = false;
  std::vector<std::string> command;
};

void list_fabrics() {
  for (const std::string& name : lab::built_in_fabric_names()) {
    fmt::print("{:<8}  {}\n", name, lab::built_in_fabric(name).summary);
  }
}

void list_faults() {
  for (const faults::Listed& fault : faults::listing()) {
    fmt::print("{}  {}\n", fault.name, fault.summary);
  }
}

lab::Blueprint choose_fabric(const Arguments& arguments) {
  if (arguments.fat_tree) return lab::fat_tree(*arguments.fat_tree);
  if (arguments.topology.empty()) return lab::built_in_fabric(arguments.fabric);
  Inventory fabric = read_topology(arguments.topology);
  for (const std::string& doubt : fabric.doubts) {
    fmt::print(stderr, "lab: {}: {}\n", printable(fabric.origin), doubt);
  }
  if (fabric.knows.sa_records) return lab::twin_of(fabric);
  const auto client = fabric.scanned_from;
  return lab::blueprint_of(std::move(fabric), client);
}

std::string describe(const lab::Blueprint& blueprint) {
  const auto name = [&](PortAddress port) {
    return printable(*blueprint.fabric.owner(port).description);
  };
  return fmt::format("{}, with OpenSM at \"{}\"; this is \"{}\"",
                     count_of(blueprint.fabric.nodes.size(), "node"), name(blueprint.sm),
                     name(blueprint.client));
}

int run_lab(const Arguments& arguments) {
  if (arguments.command.empty() && is_standard_input(arguments.topology)) {
    throw UsageError("with --topology -, a shell would have no input: give a command after --");
  }
  lab::Blueprint blueprint = choose_fabric(arguments);
  const lab::Site site = arguments.lab.apply_to(blueprint);
  print_complaints(lab::stray_guids(site, blueprint.fabric));
  if (!arguments.host.empty()) blueprint.client = lab::find_host(blueprint.fabric, arguments.host);
  if (blueprint.spare == blueprint.client) blueprint.spare.reset();
  const std::string description = describe(blueprint);
  lab::Lab lab(std::move(blueprint), arguments.lab.options);
  const auto complain = [&] {
    print_complaints(lab::complaints_about(site, lab::remarks_in(lab.first_sm().said())));
  };
  try {
    lab.start();
  } catch (const CouldNotTest&) {
    complain();
    throw;
  }
  fmt::print(stderr, "lab: {}\n", description);
  complain();
  if (!site.files.empty() && !lab::is_understood(lab::remarks_in(lab.first_sm().said()))) {
    fmt::print(stderr, "lab: not checked: what the SM objects to, as {}\n",
               lab::log_not_understood);
  }
  lab::Control control(lab);
  if (!arguments.command.empty())
    return control.run(lab.launch_of(arguments.command, arguments.host));
  fmt::print(stderr,
             "lab: the SA key is in $IBCONFORM_LAB/smkey; leave the shell to end the lab\n");
  const char* shell = std::getenv("SHELL");
  return control.run(lab.launch_of({shell != nullptr ? shell : "/bin/sh"}, arguments.host));
}

Action declare_lab(Flags& flags) {
  const auto arguments = std::make_shared<Arguments>();
  lab::LabOptions& options = arguments->lab.options;
  const auto fabric =
      flags.add("--fabric", arguments->fabric, "A built-in fabric; plain by default")
          .value_name("NAME");
  const auto topology =
      flags
          .add("--topology", arguments->topology,
               "An inventory, ibnetdiscover's output, a .lst file or an osmtest.dat")
          .value_name("FILE")
          .excludes(fabric);
  flags.add("--fat-tree", arguments->fat_tree, "A generated fat tree of this many hosts")
      .value_name("N")
      .between(2, lab::max_fat_tree_hosts)
      .excludes(fabric)
      .excludes(topology);
  arguments->lab.declare(flags);
  flags.add("--host", arguments->host, "Where the command runs: a name or GUID, and maybe :PORT")
      .value_name("NAME");
  const auto fault =
      flags.add("--fault", options.faults, "Put this fault into the SA's answers; may be repeated")
          .value_name("NAME");
  const auto log = flags.add("--log-requests", options.log_requests,
                             "List each SA request in $IBCONFORM_LAB/sa-requests.log");
  const auto split = flags.add("--split-adapter", options.split_adapter,
                               "Show the adapter as separate SMI and GSI devices");
  const auto flow_control = flags.add("--flow-control", options.flow_control,
                                      "Hold back an agent's SA requests beyond 16, as Linux does");
  flags.add("--stock-ibsim", options.stock, "Use ibsim's own preload, which cuts tables short")
      .excludes(fault)
      .excludes(log)
      .excludes(split)
      .excludes(flow_control);
  flags.add("--list", arguments->list, "List the built-in fabrics");
  flags.add("--list-faults", arguments->list_faults, "List the faults");
  flags.add("command", arguments->command, "What to run, after --; a shell by default");
  return [arguments] {
    if (!arguments->list && !arguments->list_faults) {
      return static_cast<ExitStatus>(lab::supervise([&] {
        int status = 0;
        lab::heeding_trouble([&] { status = run_lab(*arguments); });
        return status;
      }));
    }
    if (arguments->list) list_fabrics();
    if (arguments->list_faults) list_faults();
    return ExitStatus::clean;
  };
}

const CommandRegistration lab_command({
    .name = "lab",
    .summary = "Run a command, or a shell, on a simulated fabric under a real OpenSM",
    .example = "  ibconform lab -- ibconform run --writes\n"
               "  ibconform lab --topology site.topo --opensm-config opensm.conf -- saquery NR",
    .declare = declare_lab,
    .job = Job::try_out,
});

}  // namespace
}  // namespace ibconform
