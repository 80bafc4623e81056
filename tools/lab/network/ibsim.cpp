#include "tools/lab/network/ibsim.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <random>

#include "harness/base/files.h"

namespace ibconform::lab {
namespace {

std::string socket_of(const Topology& fabric, PortRef port) {
  return fmt::format("\"{}\"[{}]", ibsim_id(fabric, port),
                     fabric.is_end_port(port) ? 1 : port.port);
}

std::string net_file(const Topology& fabric) {
  std::string text;
  // ibsim searches its nodes in order, and most cables end at a switch.
  for (const bool switches : {true, false}) {
    for (const PortRef port : fabric.ports()) {
      const topology::Node& node = fabric.nodes[port.node];
      if (node.is_switch() != switches) continue;
      const std::string id = ibsim_id(fabric, port);
      if (port.port == 0) {
        text += fmt::format("\nSwitch {0} \"{1}\" # \"{1}\" {2} port 0\n", node.port_count(), id,
                            node.enhanced_port0 ? "enhanced" : "base");
      } else if (!switches) {
        text += fmt::format("\nCa 1 \"{}\"\n", id);
      }
      if (const auto peer = fabric.at(port).peer) {
        text += fmt::format("[{}] {} # lid 0 4xQDR\n", switches ? port.port : 1,
                            socket_of(fabric, *peer));
      }
    }
  }
  return text;
}

}  // namespace

std::string ibsim_id(const Topology& fabric, PortRef port) {
  return fmt::format("{}.{}", port.node, fabric.is_end_port(port) ? port.port : 0);
}

Ibsim::Ibsim(const Topology& fabric, const Path& folder) : log_(folder / "ibsim.log") {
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
  const std::string ports = std::to_string(fabric.ports().size() + 1);
  const std::string nodes = std::to_string(fabric.nodes.size() + 1);
  // -I skips a search for duplicate GUIDs whose cost is quadratic; -L allows every unicast LID.
  process_ = std::make_unique<Process>(
      Launch{.arguments = {*program, "-s", "-I", "-N", ports, "-S", nodes, "-P", ports, "-L",
                           "49152", "ibsim.net"},
             .environment = {{"IBSIM_SOCKNAME", socket_name_}, {"LD_PRELOAD", ""}},
             .server_folder = folder,
             .input = their_end.get(),
             .output = their_end.get(),
             .errors = log.get()});
  await_prompt();
  // It prompts before it opens its sockets, and reads the console only afterwards.
  command("#");
}

void Ibsim::link(const Topology& fabric, PortRef one, PortRef other) {
  command(fmt::format("Link {} {}", socket_of(fabric, one), socket_of(fabric, other)));
}

void Ibsim::unlink(const Topology& fabric, PortRef port) {
  command("Unlink " + socket_of(fabric, port));
}

void Ibsim::command(const std::string& line) {
  send(console_.get(), (line + '\n').data(), line.size() + 1, MSG_NOSIGNAL);
  await_prompt();
}

void Ibsim::await_prompt() {
  std::string said;
  wait_until("ibsim", std::chrono::minutes(10), [&] {
    if (process_->exit_status()) throw CouldNotTest("ibsim has stopped:" + tail_of(log_));
    char buffer[4096];
    const ssize_t got = recv(console_.get(), buffer, sizeof buffer, MSG_DONTWAIT);
    if (got > 0) said.append(buffer, got);
    return said.ends_with("sim> ");
  });
}

}  // namespace ibconform::lab
