// One adapter port of a Linux host: what it wants registered at the SA, and when it asks again.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/lab/host_state.h"
#include "harness/wire/mad.h"
#include "tools/lab/process/packet.h"
#include "tools/lab/process/protocol.h"

namespace ibconform::lab {

// It has no clock and sends nothing: Hosts asks it for requests, and brings it the answers.
class Host {
 public:
  // A request is known by its number. One that the host has given up on is never answered.
  using Ticket = uint32_t;
  using Send = std::function<Ticket(Packet)>;

  // One that `reports_listeners` sends an MLD report each time that its interface comes up.
  Host(PortAddress port, bool runs_ipoib, bool reports_listeners = false);

  HostState state() const;
  PortAddress port() const { return state_.port; }

  void look_at(const PortStatus& port, bool client_reregister);
  void want(Registration registration);
  void leave(Gid mgid);
  // Makes each request that is due.
  void ask(const Send& send);
  bool awaits(Ticket ticket) const;
  void take_answer(Ticket ticket, Packet answer);
  void give_up(Ticket ticket);
  // Whether a request has failed, and waits for try_again().
  bool has_failures() const;
  void try_again();
  // Returns the acknowledgement, if anything here has subscribed.
  std::optional<Packet> take_report(Packet report);
  void clear_reports() { state_.reports.clear(); }

 private:
  struct Entry : Registration {
    std::optional<unsigned> pkey_index;
    bool due = true;
    bool leaving = false;
    Ticket ticket = 0;

    void start_again();
    bool has_failed() const { return !due && ticket == 0 && !registered(); }
  };

  std::optional<unsigned> index_of(PKey key) const;
  void follow_pkeys();
  void send_listener_report(const McMemberRecord& broadcast);
  Packet request_for(const Entry& entry) const;

  HostState state_;  // Without its registrations.
  bool runs_ipoib_;
  bool reports_listeners_;
  bool has_reported_ = false;  // Since its link came up.
  uint16_t sm_lid_ = 0;
  uint8_t sm_sl_ = 0;
  std::vector<uint16_t> pkeys_;
  std::vector<Entry> entries_;
};

}  // namespace ibconform::lab
