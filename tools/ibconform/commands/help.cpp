#include <memory>

#include "tools/ibconform/cli/command.h"

namespace ibconform {
namespace {

ExitStatus print_help(const std::string& command) {
  std::vector<std::string> words{"ibconform", command, "--help"};
  std::erase(words, "");
  std::vector<char*> argv;
  argv.reserve(words.size());
  for (std::string& word : words) argv.push_back(word.data());
  return dispatch(static_cast<int>(argv.size()), argv.data());
}

Action declare_help(Flags& flags) {
  std::vector<std::string> names;
  for (const Command& command : commands()) names.push_back(command.name);
  const auto command = std::make_shared<std::string>();
  flags.add("command", *command, "The command to describe").value_name("COMMAND").one_of(names);
  return [command] { return print_help(*command); };
}

const CommandRegistration help_command({"help", "List the commands, or describe one of them",
                                        "  ibconform help\n"
                                        "  ibconform help rehearse",
                                        declare_help});

}  // namespace
}  // namespace ibconform
