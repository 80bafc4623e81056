// Serves the MAD layer to the shims of all programs in the lab, from a thread of its own.
#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include "tools/lab/network/mad_layer.h"

namespace ibconform::lab {

class MadServer {
 public:
  MadServer(Inventory fabric, const Path& folder, const std::string& ibsim_socket,
            bool flow_control);
  ~MadServer();

  // Only the thread that calls connect and disconnect may read this.
  const Inventory& fabric() const { return hardware_.fabric(); }
  // The port sends its master what trap_of_event() makes, and this returns that.
  Packet announce(PortAddress port, uint16_t trap, uint8_t switch_port = 0);
  void connect(PortAddress one, PortAddress other, LinkMode link);
  void disconnect(PortAddress port);
  // The node, whose cables are out, forgets all that an SM has told it.
  void erase(Guid node);
  PortStatus status(PortAddress port);
  // Runs the action under the server's lock, and then has the server see what has become due.
  void with_layer(const std::function<void(MadLayer&)>& action);
  // As the MAD layer's, and nothing while a packet is on its way between it and a program.
  std::optional<uint64_t> smps_at_rest();
  SmFacts facts_of_sm(PortAddress port);
  // That SM's `activity`; nothing while it awaits an answer, or a packet is on its way to
  // it or from it.
  std::optional<uint64_t> activity_of_quiet_sm(PortAddress port);
  // Until these processes sleep, with no SMP in flight. False if they do not in time.
  bool await_rest(const std::vector<pid_t>& sms, Clock::duration limit);

 private:
  struct Connection {
    Descriptor socket;
    pid_t process = 0;
    std::string input;
    std::deque<std::string> output;
    size_t output_sent = 0;  // Of the first piece.
    std::optional<MadLayer::File> listener;

    bool is_drained() const;
  };
  struct Host {
    PortAddress port;
    bool only_port;  // The adapter's other ports are shown as down.
  };

  void show_drivers(PortAddress one, PortAddress other) const;
  void serve();
  void accept_all();
  bool read_from(MadLayer::File file);
  void handle(MadLayer::File file, Frame frame);
  void handle_port_request(MadLayer::File file, const Frame& frame);
  std::optional<Host> host_named(const std::string& name);
  void deliver(MadLayer::File file, Op op, Packet packet);
  static void queue(Connection& connection, Op op, int32_t value, std::string payload = {});
  static void flush(Connection& connection);

  std::mutex mutex_;
  Hardware hardware_;
  IbsimClients ibsim_;
  MadLayer layer_;
  Descriptor listener_;
  Descriptor stop_;
  Descriptor wake_;
  std::map<MadLayer::File, Connection> connections_;
  std::map<std::string, Host> hosts_;
  MadLayer::File last_file_ = 0;
  std::thread thread_;
};

}  // namespace ibconform::lab
