#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <map>
#include <set>

#include "harness/base/edit_distance.h"
#include "harness/base/file_roles.h"
#include "harness/base/files.h"
#include "harness/base/standard_input.h"
#include "harness/base/version.h"
#include "tools/ibconform/cli/command.h"
#include "tools/ibconform/cli/manual.h"

namespace ibconform {
namespace {

std::vector<Command>& registered() {
  static std::vector<Command> all;
  return all;
}

// Where each command that parses its own arguments wants them.
std::map<const CLI::App*, std::vector<std::string>*> unparsed_arguments;

std::set<const CLI::Option*> output_flags;

constexpr std::pair<Job, const char*> job_headings[] = {
    {Job::check, "Record a fabric and check it"},
    {Job::look_up, "Look something up"},
    {Job::try_out, "Try a change on a simulated fabric"},
    {Job::strain, "Test with traffic, or from many hosts"},
    {Job::upkeep, "Tidy up and install"}};

// CLI11's own crowds each line with the flags that it excludes.
class PlainHelp : public CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    const bool takes_value = option->get_type_size() != 0;
    return (takes_value ? ' ' + option->get_type_name() : "") +
           (option->get_required() ? " (required)" : "");
  }
};

FlagFacts facts_of(const CLI::Option& option) {
  FlagFacts facts{.help = option.get_description(), .required = option.get_required()};
  for (const std::string& name : option.get_snames()) facts.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) facts.names.push_back("--" + name);
  if (facts.names.empty()) facts.positional = option.get_name();
  if (option.get_items_expected_max() == 0) return facts;
  facts.repeats = option.get_expected_max() > 1;
  const std::string type = option.get_type_name();  // With choices, as in "TEXT:{a,b}".
  const size_t choices = type.find(":{");
  facts.value = type.substr(0, choices);
  if (choices != std::string::npos) {
    facts.choices = CLI::detail::split(type.substr(choices + 2, type.size() - choices - 3), ',');
  }
  return facts;
}

// An input counts even if this command line gives no cause to read it.
void settle_files(const CLI::App& parser) {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  for (const CLI::Option* option : parser.get_options()) {
    const std::string type = option->get_type_name();
    for (const std::string& path : option->results()) {
      const bool is_file =
          type == "FILE" || type == "PATH" || (type == "GLOB" && is_standard_input(path));
      if (!is_file) continue;
      if (!output_flags.contains(option)) {
        protect_input(inputs.emplace_back(path));
      } else if (!path.empty()) {
        outputs.push_back(path);
      }
    }
  }
  require_one_standard_input(inputs);
  for (const std::string& path : outputs) require_writable(path);
}

void require_a_command(const std::string& word) {
  std::vector<std::string> names;
  for (const Command& command : commands()) names.push_back(command.name);
  if (word.starts_with('-') || std::ranges::count(names, word) > 0) return;
  throw UsageError(fmt::format("no such command: {}; {}", word,
                               did_you_mean(word, names, "see ibconform --help")));
}

// It may well be the cause of whatever else the parser objects to.
void refuse_unknown_flag(const CLI::App& parser, const std::string& advice) {
  std::vector<std::string> names;
  for (const CLI::Option* option : parser.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  for (const std::string& word : parser.remaining()) {
    if (word == "--") return;
    if (word.size() < 2 || word[0] != '-') continue;
    const std::string flag = word.substr(0, word.find('='));  // Its value may be a key.
    throw UsageError(fmt::format("no such flag: {}; {}", flag,
                                 flag.size() > 2 ? did_you_mean(flag, names, advice) : advice));
  }
}

}  // namespace

Flags::Flag& Flags::Flag::required() {
  option_->required();
  return *this;
}

Flags::Flag& Flags::Flag::value_name(const std::string& name) {
  option_->type_name(name);
  return *this;
}

Flags::Flag& Flags::Flag::output() {
  output_flags.insert(option_);
  option_->transform([](const std::string& path) { return path == "-" ? "/dev/stdout" : path; });
  return value_name("FILE");
}

Flags::Flag& Flags::Flag::not_empty() {
  option_->check([](const std::string& value) { return value.empty() ? "it is empty" : ""; });
  return *this;
}

Flags::Flag& Flags::Flag::between(double least, double most) {
  option_->check(CLI::Range(least, most).description(""));
  return *this;
}

Flags::Flag& Flags::Flag::one_of(const std::vector<std::string>& choices) {
  option_->transform(CLI::IsMember(choices, CLI::ignore_case));
  return *this;
}

Flags::Flag& Flags::Flag::excludes(const Flag& other) {
  option_->excludes(other.option_);
  return *this;
}

Flags::Flag Flags::add(const std::string& name, bool& value, const std::string& help) {
  return Flag(app_.add_flag(name, value, help));
}

Flags::Flag Flags::add(const std::string& name, std::string& value, const std::string& help) {
  return Flag(app_.add_option(name, value, help));
}

Flags::Flag Flags::add(const std::string& name, unsigned& value, const std::string& help) {
  return Flag(app_.add_option(name, value, help)).value_name("N");
}

Flags::Flag Flags::add(const std::string& name, double& value, const std::string& help) {
  return Flag(app_.add_option(name, value, help)).value_name("N");
}

Flags::Flag Flags::add(const std::string& name, std::optional<unsigned>& value,
                       const std::string& help) {
  const auto store = [&value](const unsigned& given) { value = given; };
  return Flag(app_.add_option_function<unsigned>(name, store, help)).value_name("N");
}

Flags::Flag Flags::add(const std::string& name, std::optional<double>& value,
                       const std::string& help) {
  return Flag(app_.add_option(name, value, help)).value_name("N");
}

Flags::Flag Flags::add(const std::string& name, std::vector<std::string>& values,
                       const std::string& help) {
  return Flag(app_.add_option(name, values, help)->allow_extra_args(!name.starts_with('-')));
}

void Flags::take_unparsed(std::vector<std::string>& arguments) {
  unparsed_arguments[&app_] = &arguments;
}

CommandRegistration::CommandRegistration(Command command) {
  const auto place = std::ranges::lower_bound(registered(), command.name, {}, &Command::name);
  registered().insert(place, std::move(command));
}

const std::vector<Command>& commands() { return registered(); }

std::vector<FlagFacts> flags_of(const Command& command) {
  CLI::App parser;
  parser.set_help_flag();
  Flags flags(parser);
  const Action owner = command.declare(flags);
  unparsed_arguments.erase(&parser);
  std::vector<FlagFacts> all;
  for (const CLI::Option* option : parser.get_options()) {
    all.push_back(facts_of(*option));
    output_flags.erase(option);
  }
  return all;
}

ExitStatus dispatch(std::vector<std::string> arguments) {
  if (arguments.empty()) {
    dispatch({"--help"});
    return ExitStatus::bad_usage;
  }
  require_a_command(arguments.front());
  CLI::App app("Tests an InfiniBand subnet manager and its SA.", "ibconform");
  app.set_version_flag("-V,--version", "ibconform " + version());
  app.footer(
      "Example:\n  ibconform snapshot -o before.json\n"
      "  ibconform run --inventory before.json --junit results.xml\n\n"
      "Exit status: 0 clean, 1 findings, 2 bad usage or input, 3 could not test.");
  app.formatter(std::make_shared<PlainHelp>());
  app.require_subcommand(1);

  const std::string first = arguments.front();
  std::map<std::string, Action> actions;  // They own what the flags write into.
  for (const auto& [job, heading] : job_headings) {
    for (const Command& command : commands()) {
      if (command.job != job) continue;
      CLI::App* parser = app.add_subcommand(command.name, command.summary);
      parser->group(heading)->footer("Example:\n" + command.example);
      Flags flags(*parser);
      actions[command.name] = command.declare(flags);
      if (command.name != first || !unparsed_arguments.contains(parser)) continue;
      unparsed_arguments[parser]->assign(arguments.begin() + 1, arguments.end());
      return actions[first]();
    }
  }

  const std::string misplaced = "the command must come first; see ibconform --help";
  try {
    std::ranges::reverse(arguments);
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitStatus::clean;
  } catch (const CLI::ParseError& error) {
    const std::string advice = actions.contains(first) ? "see ibconform help " + first : misplaced;
    refuse_unknown_flag(actions.contains(first) ? *app.get_subcommand(first) : app, advice);
    throw UsageError(fmt::format("{}; {}", error.what(), advice));
  }
  if (!actions.contains(first)) throw UsageError(misplaced);
  settle_files(*app.get_subcommand(first));
  return actions[first]();
}

}  // namespace ibconform
