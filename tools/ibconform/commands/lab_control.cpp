#include <fmt/core.h>

#include <cstdlib>
#include <memory>

#include "harness/base/text.h"
#include "tools/ibconform/cli/lab_flags.h"
#include "tools/lab/control/control.h"
#include "tools/lab/process/process.h"

namespace ibconform {
namespace {

struct ControlArguments {
  std::string action;
  std::vector<std::string> operands;
  std::string host;
  std::string config;
  std::string opensm;
  bool reassign_lids = false;
  bool no_wait = false;
};

void check(const ControlArguments& arguments) {
  const lab::ControlAction& action = lab::action_named(arguments.action);
  const size_t count = arguments.operands.size();
  const bool restarts = arguments.action == "restart-sm";
  const bool starts = arguments.action == "start-sm";
  if (count < action.least || count > action.most ||
      arguments.host.empty() == (arguments.action == "exec") ||
      (arguments.reassign_lids && !restarts) || (!arguments.opensm.empty() && !starts) ||
      (!arguments.config.empty() && !restarts && !starts)) {
    throw UsageError(
        fmt::format("usage: ibconform lab-control {} {}", action.name, action.operands));
  }
}

ExitStatus perform(ControlArguments arguments) {
  arguments.action = lower_case(arguments.action);
  check(arguments);
  std::vector<std::string> words = arguments.operands;
  if (arguments.action == "exec") {
    setenv(lab::host_variable, lab::control("exec", {arguments.host}).c_str(), 1);
    lab::replace_with(words);
  }
  const bool partitions = arguments.action == "partitions";
  if (partitions && words[0].empty()) throw UsageError("the partition file's name is empty");
  const lab::Site site = announce_site(arguments.config, partitions ? words[0] : "");
  const std::string content = site.files.empty() ? "" : site.files[0].content;
  if (partitions) words = {content};
  if (arguments.action == "restart-sm") {
    words = {content, std::filesystem::current_path(), arguments.reassign_lids ? "reassign" : ""};
  }
  if (arguments.action == "start-sm") {
    const std::filesystem::path here = std::filesystem::current_path();
    words = {words[0], arguments.opensm.empty() ? "" : here / arguments.opensm, content, here};
  }
  const std::string said = lab::control(arguments.action, words, !arguments.no_wait);
  print_complaints(lab::complaints_about(site, lab::remarks_in(said)));
  return ExitStatus::clean;
}

Action declare_lab_control(Flags& flags) {
  const auto arguments = std::make_shared<ControlArguments>();
  flags.add("action", arguments->action, lab::action_help()).required();
  flags.add("operands", arguments->operands, "A node is a description, its first word or a GUID");
  flags.add("--host", arguments->host, "For exec: where to run the command").value_name("NODE");
  flags.add("--opensm-config", arguments->config, "For restart-sm and start-sm: options to change")
      .value_name("FILE");
  flags.add("--opensm", arguments->opensm, "For start-sm: the program to run").value_name("PATH");
  flags.add("--reassign-lids", arguments->reassign_lids, "For restart-sm: give out new LIDs");
  flags.add("--no-wait", arguments->no_wait, "Return before the SM has taken the change in");
  return [arguments] { return perform(*arguments); };
}

const CommandRegistration lab_control_command({
    .name = "lab-control",
    .summary = "Change the fabric or its SM from inside a lab",
    .example = "  ibconform lab-control unplug node03\n"
               "  ibconform lab-control exec --host node03 -- ibconform run",
    .declare = declare_lab_control,
    .job = Job::try_out,
});

}  // namespace
}  // namespace ibconform
