#include <fmt/core.h>

#include <memory>

#include "harness/base/text.h"
#include "tools/ibconform/cli/command.h"
#include "tools/lab/drills/drill.h"

namespace ibconform {
namespace {

ExitStatus print_drills(const std::string& name) {
  for (const TextFile& file : lab::built_in_drills()) {
    if (name.empty()) fmt::print("{:<17} {}\n", file.path, lab::parse_drill(file).about);
    if (file.path != lower_case(name)) continue;
    fmt::print("{}", file.content);
    return ExitStatus::clean;
  }
  if (name.empty()) return ExitStatus::clean;
  throw UsageError(fmt::format("there is no drill '{}'; `ibconform drills` lists them", name));
}

Action declare_drills(Flags& flags) {
  const auto name = std::make_shared<std::string>();
  flags.add("name", *name, "Print this drill's file");
  return [name] { return print_drills(*name); };
}

const CommandRegistration drills_command({
    .name = "drills",
    .summary = "List the drills that `rehearse --drill` plays, or print one to copy and change",
    .example = "  ibconform drills\n"
               "  ibconform drills cable-cut >my-cable.drill",
    .declare = declare_drills,
    .job = Job::try_out,
});

}  // namespace
}  // namespace ibconform
