// How a file adds a command to the program.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/errors.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace ibconform {

// A narrow front for CLI11, whose header is too slow to compile once for every command.
// Names are CLI11's: "-o,--output" is a flag and "before" a positional argument.
class Flags {
 public:
  class Flag {
   public:
    explicit Flag(CLI::Option* option) : option_(option) {}
    Flag& required();
    // For a flag that a script's unset variable must not turn off.
    Flag& not_empty();
    // A FILE or a PATH is an input, which the command cannot write.
    Flag& value_name(const std::string& name);
    // A FILE to write, or - for standard output. It is checked before the command starts.
    Flag& output();
    Flag& between(double least, double most);
    Flag& one_of(const std::vector<std::string>& choices);
    Flag& excludes(const Flag& other);

   private:
    CLI::Option* option_;
  };

  explicit Flags(CLI::App& app) : app_(app) {}

  Flag add(const std::string& name, bool& value, const std::string& help);
  Flag add(const std::string& name, std::string& value, const std::string& help);
  Flag add(const std::string& name, unsigned& value, const std::string& help);
  Flag add(const std::string& name, double& value, const std::string& help);
  Flag add(const std::string& name, std::optional<unsigned>& value, const std::string& help);
  Flag add(const std::string& name, std::optional<double>& value, const std::string& help);
  // A flag that may be repeated, or a positional argument that takes all that is left.
  Flag add(const std::string& name, std::vector<std::string>& values, const std::string& help);
  // Leaves the whole command line to the command.
  void take_unparsed(std::vector<std::string>& arguments);

 private:
  CLI::App& app_;
};

using Action = std::function<ExitStatus()>;

// The `declare` of a command that is a struct, which declares its flags and is then called.
template <class Struct>
Action action_of(Flags& flags) {
  const auto command = std::make_shared<Struct>();
  command->declare(flags);
  return [command] { return (*command)(); };
}

// `help` lists the commands under these, in this order.
enum class Job { check, look_up, try_out, strain, upkeep };

struct Command {
  std::string name;
  std::string summary;
  std::string example;  // Command lines for the end of --help.
  // Declares the flags, and returns what to do once they are parsed.
  Action (*declare)(Flags&);
  Job job = Job::check;
};

// A constant of this type at namespace scope adds the command.
struct CommandRegistration {
  explicit CommandRegistration(Command command);
};

const std::vector<Command>& commands();

// Parses the words after the program's name, and runs the command that they name.
ExitStatus dispatch(std::vector<std::string> arguments);

}  // namespace ibconform
