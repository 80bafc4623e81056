#include <fmt/core.h>

#include <cstdlib>
#include <memory>

#include "harness/base/text.h"
#include "tools/ibconform/cli/lab_flags.h"
#include "tools/lab/control.h"
#include "tools/lab/process/process.h"

namespace ibconform {
namespace {

struct Arguments {
  std::string action;
  std::vector<std::string> operands;
  std::string host;
  std::string config;
  bool reassign_lids = false;
  bool no_wait = false;
};

void check(const Arguments& arguments) {
  const lab::ControlAction& action = lab::action_named(arguments.action);
  const size_t count = arguments.operands.size();
  const bool restart_flags = arguments.reassign_lids || !arguments.config.empty();
  if (count < action.least || count > action.most ||
      arguments.host.empty() == (arguments.action == "exec") ||
      (restart_flags && arguments.action != "restart-sm")) {
    throw UsageError(
        fmt::format("usage: ibconform lab-control {} {}", action.name, action.operands));
  }
}

std::string settings_text(const std::string& path) {
  std::string text;
  if (path.empty()) return text;
  for (const auto& [option, value] : read_site_settings(path)) text += option + ' ' + value + '\n';
  return text;
}

ExitStatus perform(Arguments arguments) {
  arguments.action = lower_case(arguments.action);
  check(arguments);
  std::vector<std::string> words = arguments.operands;
  if (arguments.action == "exec") {
    setenv(lab::host_variable, lab::control("exec", {arguments.host}).c_str(), 1);
    lab::replace_with(words);
  }
  if (arguments.action == "partitions") words = {read_partitions(words[0])};
  if (arguments.action == "restart-sm") {
    words = {settings_text(arguments.config), arguments.reassign_lids ? "reassign" : ""};
  }
  lab::control(arguments.action, words, !arguments.no_wait);
  return ExitStatus::clean;
}

Action declare(Flags& flags) {
  const auto arguments = std::make_shared<Arguments>();
  flags.add("action", arguments->action, lab::action_help()).required();
  flags.add("operands", arguments->operands, "A node is a description, its first word or a GUID");
  flags.add("--host", arguments->host, "For exec: where to run the command").value_name("NODE");
  flags.add("--opensm-config", arguments->config, "For restart-sm: options to change")
      .value_name("FILE");
  flags.add("--reassign-lids", arguments->reassign_lids, "For restart-sm: give out new LIDs");
  flags.add("--no-wait", arguments->no_wait, "Return before the SM has taken the change in");
  return [arguments] { return perform(*arguments); };
}

const CommandRegistration registration({
    .name = "lab-control",
    .summary = "Change the fabric or its SM from inside a lab",
    .example = "  ibconform lab-control unplug node03\n"
               "  ibconform lab-control exec --host node03 -- ibconform run",
    .declare = declare,
});

}  // namespace
}  // namespace ibconform
