#include "tools/lab/network/ibsim.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <random>

#include "harness/base/files.h"
#include "tools/lab/process/trouble.h"

namespace ibconform::lab {
namespace {

std::string socket_of(const Inventory& fabric, PortAddress port) {
  return fmt::format("\"{}\"[{}]", ibsim_id(fabric, port),
                     fabric.owner(port).is_switch() ? port.port : 1);
}

std::string lines_for(const Inventory& fabric, const RecordedNode& node, const RecordedPort& port) {
  const auto id = [&] { return ibsim_id(fabric, {node.guid, port.number}); };
  if (port.number == 0) {
    return fmt::format(
        "\nSwitch {0} \"{1}\" # \"{1}\" {2} port 0\n", node.port_count, id(),
        node.switch_settings.values[SwitchInfoRecord::enhanced_port0] ? "enhanced" : "base");
  }
  std::string text = node.is_switch() ? "" : fmt::format("\nCa 1 \"{}\"\n", id());
  if (!port.peer) return text;
  return text + fmt::format("[{}] {} # lid 0 4xQDR\n", node.is_switch() ? port.number : 1,
                            socket_of(fabric, *port.peer));
}

std::string net_file(const Inventory& fabric) {
  std::string text;
  // ibsim searches its nodes in order, and most cables end at a switch.
  for (const bool switches : {true, false}) {
    for (const RecordedNode& node : fabric.nodes) {
      if (node.is_switch() != switches) continue;
      for (const RecordedPort& port : node.ports) text += lines_for(fabric, node, port);
    }
  }
  return text;
}

}  // namespace

std::string ibsim_id(const Inventory& fabric, PortAddress port) {
  const RecordedNode& node = fabric.owner(port);
  return fmt::format("{}.{}", &node - fabric.nodes.data(), node.is_switch() ? 0 : port.port);
}

Ibsim::Ibsim(const Inventory& fabric, const Path& folder) : log_(folder / "ibsim.log") {
  const auto program = find_program("ibsim");
  if (!program) throw CouldNotTest("the lab needs ibsim: install the package ibsim-utils");
  write_file(folder / "ibsim.net", net_file(fabric));
  std::random_device random;
  socket_name_ = fmt::format("ibconform-{:08x}{:08x}", random(), random());

  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw CouldNotTest("cannot make a console for ibsim");
  }
  console_ = Descriptor(ends[0]);
  const Descriptor their_end(ends[1]);
  const Descriptor log = open_log(log_);
  size_t port_count = 0;
  for (const RecordedNode& node : fabric.nodes) port_count += node.ports.size();
  const std::string ports = std::to_string(port_count + 1);
  const std::string nodes = std::to_string(fabric.nodes.size() + 1);
  // -I skips a search for duplicate GUIDs whose cost is quadratic; -L allows every unicast LID.
  process_ = std::make_unique<Process>(
      Launch{.arguments = {*program, "-s", "-I", "-N", ports, "-S", nodes, "-P", ports, "-L",
                           "49152", "ibsim.net"},
             .environment = {{"IBSIM_SOCKNAME", socket_name_}, {"LD_PRELOAD", ""}},
             .server_folder = folder,
             .input = their_end.get(),
             .output = their_end.get(),
             .errors = log.get(),
             .is_vital = true});
  await_prompt();
  // It prompts before it opens its sockets, and reads the console only afterwards.
  command("#");
}

void Ibsim::link(const Inventory& fabric, PortAddress one, PortAddress other) {
  command(fmt::format("Link {} {}", socket_of(fabric, one), socket_of(fabric, other)));
}

void Ibsim::unlink(const Inventory& fabric, PortAddress port) {
  command("Unlink " + socket_of(fabric, port));
}

bool Ibsim::has_served(const Inventory& fabric, PortAddress port) {
  if (!is_asleep(process_->pid())) return false;
  const std::string ports = command(fmt::format("Dump \"{}\"", ibsim_id(fabric, port)));
  return ports.find("Init/") == ports.npos && ports.find("Armed/") == ports.npos;
}

std::string Ibsim::command(const std::string& line) {
  send(console_.get(), (line + '\n').data(), line.size() + 1, MSG_NOSIGNAL);
  return await_prompt();
}

std::string Ibsim::await_prompt() {
  std::string said;
  wait_until("ibsim", std::chrono::minutes(10), [&] {
    if (process_->exit_status()) note_trouble("ibsim has ended:" + tail_of(log_));
    char buffer[4096];
    const ssize_t got = recv(console_.get(), buffer, sizeof buffer, MSG_DONTWAIT);
    if (got > 0) said.append(buffer, got);
    return said.ends_with("sim> ");
  });
  return said;
}

}  // namespace ibconform::lab
