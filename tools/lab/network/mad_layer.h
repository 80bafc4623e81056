// The kernel's MAD layer, for every host of the lab at once: agents, TIDs, timeouts and RMPP.
// SMPs go on to ibsim. SA traffic goes straight from port to port, as ibsim cannot carry it whole.
#pragma once

#include <deque>
#include <functional>
#include <unordered_map>

#include "tools/lab/network/hardware.h"
#include "tools/lab/network/ibsim_clients.h"
#include "tools/lab/network/inbox.h"
#include "tools/lab/network/port_drivers.h"
#include "tools/lab/network/sm_conduct.h"
#include "tools/lab/network/sm_traffic.h"
#include "tools/lab/network/smp_trouble.h"
#include "tools/lab/process/process.h"

namespace ibconform::lab {

// Not thread-safe. Results below zero are negative errnos.
class MadLayer {
 public:
  // One open umad descriptor.
  using File = int32_t;
  using Deliver = std::function<void(File, Op, Packet)>;

  // With `flow_control`, an agent awaits only so many SA answers. Its further requests wait their
  // turn, and their timers start when they leave.
  MadLayer(Hardware& hardware, IbsimClients& ibsim, Deliver deliver, bool flow_control);

  void open(File file, PortAddress port, pid_t process);
  void close(File file);
  int add_agent(File file, const AgentRequest& request);
  int remove_agent(File file, int32_t id);
  int send(File file, Packet packet);
  void receive_from_ibsim(PortAddress port);
  // Sends an SA packet that belongs to no agent. False if nobody is there to take it.
  bool send_for_driver(PortAddress from, Packet packet);
  Hardware& hardware() { return hardware_; }
  // How many SMPs have been answered so far; nothing while any is in flight.
  std::optional<uint64_t> smps_at_rest();
  // While SMPs are held, none reaches a node and none times out.
  void hold_smps(bool hold);

  // The lab is about to start an SM at this port. The next four need that.
  void expect_sm(PortAddress port);
  const SmFacts& facts_of_sm(PortAddress port) { return sms_[port].facts(); }
  bool sm_awaits_answer(PortAddress port);
  // Asks for its SMInfo, and if it is master, then for a path. The answers end up in its facts.
  void question_sm(PortAddress port);
  // What programs send its SA waits until the SM has been questioned, or at most this long.
  void hold_queries(PortAddress port, std::chrono::milliseconds longest);

  void after(std::chrono::milliseconds delay, std::function<void()> action);
  // Runs what is due, and returns when to call again.
  std::optional<Clock::time_point> run_timers();

  // Called when an SM begins to discover the fabric afresh.
  std::function<void(PortAddress)> on_sweep;
  // Called for each SMP that sets something, with the port that it arrives at.
  std::function<void(PortAddress, Packet&)> on_set;
  // Called for each packet that a program sends, with the port that it has a way to.
  std::function<void(std::optional<PortAddress>, Packet&)> on_transmit;
  std::function<void(Guid)> on_power_loss;
  PortDrivers* drivers = nullptr;
  std::vector<SmpTrouble> troubles;
  SmTraffic traffic;
  Inbox inbox;

 private:
  // Stands in the upper half of its requests' TIDs. ibsim overwrites the top 16 bits.
  using AgentTag = uint16_t;
  struct Agent {
    File file;
    uint32_t id;
    PortAddress port;
    AgentRequest claims;
    SmConduct* sm = nullptr;  // If it belongs to an SM of the lab.
    unsigned awaited = 0;
    std::deque<uint64_t> held_back;  // Keys of pending requests.
  };
  struct OpenFile {
    PortAddress port;
    pid_t process;
    std::array<AgentTag, UMAD_CA_MAX_AGENTS> agents{};
  };
  struct Pending {
    AgentTag sender;
    Packet request;
    uint64_t serial;
    PortAddress arrival;
  };

  static uint64_t key_of(File file, Packet& packet);
  std::unordered_map<uint64_t, Pending>::iterator find_request(Packet& response);
  void transmit(const Agent& sender, Packet packet);
  void send_to_ibsim(const Agent& sender, std::optional<PortAddress> arrival, Packet packet);
  void refuse(Packet request, uint16_t status);
  void suffer(const SmpTrouble& trouble, File file, Packet smp);
  void spread_mapping(PortAddress from, const RecordedNode& to, Packet& smp);
  bool readdress(PortAddress from, PortAddress to, Packet& packet) const;
  const Agent* taker_of(PortAddress port, const umad_hdr& request) const;
  void take_request(PortAddress from, PortAddress to, Packet request);
  void take_response(std::optional<PortAddress> to, Packet response);
  void tell_driver(PortAddress port, Packet& request, Packet& reply) const;
  void hand_over(const Agent& agent, Packet packet);
  bool is_flow_controlled(Packet& request) const;
  void send_held_back(AgentTag sender);
  void end_request(std::unordered_map<uint64_t, Pending>::iterator pending);
  void start_timer(uint64_t key);
  void time_out(AgentTag sender, Packet request);
  void set_sm(const Agent& agent, bool present);
  SmConduct* conduct_behind(const OpenFile& file, const AgentRequest& claims);
  bool takes_answer_to_question(const Agent& sender, Packet& response);
  void put_to_sm(PortAddress port, Packet question);
  void release_queries(PortAddress port);
  void repeat_trap(PortAddress from, uint64_t tid, unsigned sent);

  Hardware& hardware_;
  IbsimClients& ibsim_;
  Deliver deliver_;
  bool flow_control_;
  std::map<File, OpenFile> files_;
  std::map<AgentTag, Agent> agents_;
  std::unordered_map<uint64_t, Pending> pending_;
  std::multimap<Clock::time_point, std::function<void()>> timers_;
  std::map<PortAddress, uint64_t> unrepressed_;  // The TID of each port's trap.
  std::map<PortAddress, SmConduct> sms_;
  std::map<PortAddress, std::vector<Packet>> held_queries_;
  bool holds_smps_ = false;
  std::vector<std::pair<Agent, Packet>> held_smps_;
  AgentTag last_tag_ = 0;
  uint64_t last_serial_ = 0;
  uint64_t smps_answered_ = 0;
};

}  // namespace ibconform::lab
