#include <memory>

#include "tools/ibconform/cli/command.h"

namespace ibconform {
namespace {

Action declare_help(Flags& flags) {
  std::vector<std::string> names;
  for (const Command& command : commands()) names.push_back(command.name);
  const auto command = std::make_shared<std::string>();
  flags.add("command", *command, "The command to describe").value_name("COMMAND").one_of(names);
  return [command] {
    return command->empty() ? dispatch({"--help"}) : dispatch({*command, "--help"});
  };
}

const CommandRegistration help_command({"help", "List the commands, or describe one of them",
                                        "  ibconform help\n"
                                        "  ibconform help rehearse",
                                        declare_help, Job::look_up});

}  // namespace
}  // namespace ibconform
