// The Linux hosts of a lab: one for each adapter port. They learn only from their own ports and
// from the SA's answers, and all run in the MAD server's thread. Any thread may call these methods.
#pragma once

#include <map>
#include <set>

#include "tools/lab/hosts/sa_queue.h"
#include "tools/lab/model/blueprint.h"
#include "tools/lab/network/mad_server.h"

namespace ibconform::lab {

class Hosts : private PortDrivers {
 public:
  // Idle hosts register only what they are given by the methods below.
  Hosts(MadServer& server, const Blueprint& blueprint, bool idle);
  Hosts(const Hosts&) = delete;
  ~Hosts() override;

  // For after a sweep. Hosts repeat once each request that has failed, and it returns when they
  // have their answers and the SM with this process id has built their trees. A refusal is an
  // answer, and so is having no way to an SA, or 10 s of its silence.
  void settle(pid_t sm);
  // From now on hosts ask only in settle(), once the SM is at rest, and so in the same order each
  // time.
  void take_turns();

  std::vector<HostState> states();
  // These throw UsageError for a port that is not a host's.
  HostState state(PortAddress port);
  // As an application would: it registers whenever the port is Active and holds the P_Key.
  void offer(const HostService& service);
  void subscribe(PortAddress port, const std::vector<uint16_t>& traps = {64, 65, 66, 67});
  // Creates the group if need be.
  void join(PortAddress port, Gid mgid, PKey pkey);
  void leave(PortAddress port, Gid mgid);
  void clear_reports();

 private:
  struct ByPort {
    bool operator()(const Host* one, const Host* other) const {
      return one->port() < other->port();
    }
  };

  void look_at(PortAddress port, bool client_reregister) override;
  void note_sweep() override { restart_back_off(); }
  void receive(PortAddress port, Packet packet) override;
  std::optional<Clock::time_point> run() override;

  Host& host_at(PortAddress port);
  void change(PortAddress port, const std::function<void(Host&)>& action);
  void restart_back_off();
  void retry_failures();
  void retry_after_back_off();

  MadServer& server_;
  MadLayer* layer_ = nullptr;  // All from here on is under the server's lock.
  std::map<PortAddress, Host> hosts_;
  std::set<Host*, ByPort> stirred_;     // They may have something to ask.
  std::map<uint16_t, SaQueue> queues_;  // By the SM's LID.
  Host::Ticket last_ticket_ = 0;
  std::optional<Clock::time_point> next_retry_;
  Clock::duration back_off_{};
  bool trees_may_lag_ = false;
  bool takes_turns_ = false;
  bool is_held_ = false;
};

}  // namespace ibconform::lab
