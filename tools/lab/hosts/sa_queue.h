// The requests of all hosts to one SA. Only so many are in flight, and while the SA is silent one
// of them is repeated on behalf of all, so that no number of hosts can flood it.
#pragma once

#include <map>

#include "tools/lab/hosts/host.h"
#include "tools/lab/process/process.h"

namespace ibconform::lab {

class SaQueue {
 public:
  // False if the packet has no way to an SA.
  using Transmit = std::function<bool(Host&, Packet)>;

  void add(Host& host, Host::Ticket ticket, Packet request);
  // Returns the ticket that this answers, if its request was in flight here.
  std::optional<Host::Ticket> note_answer(Packet& answer, Clock::time_point now);
  // Sends what is due, and returns when to call again.
  std::optional<Clock::time_point> run(const Transmit& transmit, Clock::time_point now);
  // Begins the wait for a silent SA afresh, with a repeat at once.
  void hurry(Clock::time_point now);
  // Nothing is left, or the SA has been silent for long.
  bool settled(Clock::time_point now) const;

 private:
  struct Outgoing {
    Host* host;
    Packet packet;
  };
  using Requests = std::map<Host::Ticket, Outgoing>;

  static bool send(Requests::value_type& request, bool is_probe, const Transmit& transmit);
  void probe(const Transmit& transmit);
  void restart_clock(Clock::time_point now);

  Requests waiting_;
  Requests in_flight_;
  Host::Ticket last_probe_ = 0;
  Clock::time_point last_heard_;
  Clock::time_point next_probe_;
  Clock::duration back_off_{};
};

}  // namespace ibconform::lab
