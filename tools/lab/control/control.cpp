#include "tools/lab/control/control.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "harness/base/text.h"
#include "tools/lab/core/lab.h"

namespace ibconform::lab {
namespace {

template <class Kind, size_t... Index>
Event made_of([[maybe_unused]] const Words& operands) {
  return Kind{operands.at(Index)...};
}

// The options file, the folder that its paths start from, and whether LIDs are given out anew.
Event restart(const Words& operands) {
  RestartSms event{.reassign_lids = !operands.at(2).empty()};
  if (!operands[0].empty()) event.options = parse_sm_config({"", operands[0]}, operands[1]);
  return event;
}

// The SM's node, its program, and then as for a restart.
Event start_one(const Words& operands) {
  StartSm event{operands.at(0), operands.at(1)};
  if (!operands.at(2).empty()) event.options = parse_sm_config({"", operands[2]}, operands.at(3));
  return event;
}

template <class Kind>
Event for_an_sm(const Words& operands) {
  return Kind{operands.empty() ? "" : operands[0]};
}

Event set_faults(const Words& names) { return SetFaults{names}; }

constexpr ControlAction actions[] = {
    {"unplug", "NODE[:PORT]", 1, 1, "Pull one cable, or all of a node's", made_of<Unplug, 0>},
    {"plug", "NODE[:PORT]", 1, 1, "Put back what was unplugged", made_of<Plug, 0>},
    {"link", "NODE[:PORT] NODE[:PORT]", 2, 2, "Cable two ports, pulling what they held",
     made_of<Recable, 0, 1>},
    {"slow", "NODE[:PORT] 1xSDR", 2, 2, "Change a link's width and speed",
     made_of<ChangeSpeed, 0, 1>},
    {"partitions", "FILE", 1, 1, "Replace the partition file", made_of<SetPartitions, 0>},
    {"restart-sm", "", 0, 0, "Restart OpenSM; takes --opensm-config, --reassign-lids", restart},
    {"stop-sm", "[NODE]", 0, 1, "Kill that SM, or the master", for_an_sm<StopSm>},
    {"start-sm", "NODE", 1, 1, "Start that SM anew; takes --opensm, --opensm-config", start_one},
    {"handover", "[NODE]", 0, 1, "Have a standby swap priorities with the master",
     for_an_sm<HandOver>},
    {"fault", "[NAME...]", 0, SIZE_MAX, "Make these faults the active ones", set_faults},
    {"exec", "--host NODE -- COMMAND", 1, SIZE_MAX, "Run a command at another host", nullptr},
};

std::string perform(const Frame& request, Lab& lab) {
  std::istringstream stream(request.payload);
  std::string name;
  std::getline(stream, name, '\0');
  Words operands;
  for (std::string word; std::getline(stream, word, '\0');) operands.push_back(word);
  const auto event = action_named(name).event;
  if (event == nullptr) return lab.host_named(operands.at(0));
  const Event change = event(operands);
  lab.apply(change, request.value != 0);
  if (const auto* one = std::get_if<StartSm>(&change)) return lab.sm_named(one->sm).said();
  const bool reads_files =
      std::holds_alternative<SetPartitions>(change) || std::holds_alternative<RestartSms>(change);
  return reads_files && lab.master() != nullptr ? lab.master()->said() : "";
}

}  // namespace

const ControlAction& action_named(std::string_view name) {
  const auto* action = std::ranges::find(actions, name, &ControlAction::name);
  if (action != std::end(actions)) return *action;
  throw UsageError(fmt::format("there is no action '{}'. {}", name, action_help()));
}

std::string action_help() {
  std::string help = "One of:";
  for (const ControlAction& action : actions) {
    help += fmt::format("\n{:<29} {}", fmt::format("{} {}", action.name, action.operands),
                        action.effect);
  }
  return help;
}

std::string control(std::string_view action, const Words& operands, bool wait) {
  const char* folder = std::getenv(folder_variable);
  if (folder == nullptr) throw UsageError("lab-control works only inside `ibconform lab`");
  std::string request = std::string(action) + '\0';
  for (const std::string& word : operands) {
    if (word.find('\0') != std::string::npos) throw UsageError("the file holds a zero byte");
    request += word + '\0';
  }
  const Descriptor lab = connect_to(folder, control_socket);
  const auto answer = ask(lab.get(), Op::control, wait ? 1 : 0, request);
  if (!answer) throw CouldNotTest("the lab is no longer running");
  const auto status = static_cast<ExitStatus>(answer->value);
  if (status == ExitStatus::bad_usage) throw UsageError(answer->payload);
  if (status != ExitStatus::clean) throw CouldNotTest(answer->payload);
  return answer->payload;
}

void serve_control(int listener, Lab& lab) {
  const Descriptor client(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC));
  const timeval patience{.tv_sec = 10};
  setsockopt(client.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const auto request = read_frame(client.get());
  if (!request) return;
  const auto answer = [&](ExitStatus status, const std::string& text) {
    write_frame(client.get(), Op::answer, static_cast<int32_t>(status), text);
  };
  try {
    answer(ExitStatus::clean, perform(*request, lab));
  } catch (const UsageError& error) {
    answer(ExitStatus::bad_usage, error.what());
  } catch (const std::exception& error) {
    answer(ExitStatus::could_not_test, error.what());
  }
}

}  // namespace ibconform::lab
