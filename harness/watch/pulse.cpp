#include "harness/watch/pulse.h"

#include <algorithm>

namespace ibconform::watching {

bool Pulse::probe_sent(uint32_t ticket, double now) {
  if (unanswered_++ == 0) first_unanswered_ = now;
  latest_probes_.push_back(ticket);
  if (latest_probes_.size() > probes_of_an_outage) latest_probes_.pop_front();
  return unanswered_ == probes_of_an_outage;
}

Pulse::Recovery Pulse::answered(uint32_t ticket, double now) {
  Recovery recovery;
  if (in_outage()) {
    recovery.outage = open_outage(now);
    recovery.outage->ended = true;
    outages_.push_back(*recovery.outage);
  }
  // An SM that starts drops what comes before it is ready. One that answers an old request was
  // only held up, and has forgotten nothing.
  const auto later_probes =
      std::ranges::count_if(latest_probes_, [&](uint32_t probe) { return probe > ticket; });
  const bool some_were_dropped = unanswered_ > later_probes + 1;
  if (some_were_dropped && later_probes < 2) recovery.disturbed = {last_answer_.value_or(0), now};
  unanswered_ = 0;
  last_answer_ = now;
  port_down_since_.reset();
  port_down_seconds_ = 0;
  return recovery;
}

void Pulse::own_port_is_down(bool down, double now) {
  if (down && !port_down_since_) port_down_since_ = now;
  if (down || !port_down_since_) return;
  port_down_seconds_ += now - *port_down_since_;
  port_down_since_.reset();
}

Outage Pulse::open_outage(double now) const {
  const double seconds = now - first_unanswered_;
  const double down = port_down_seconds_ + now - port_down_since_.value_or(now);
  return {first_unanswered_, seconds, false, std::min(down, seconds)};
}

std::vector<Outage> Pulse::outages(double now) const {
  std::vector<Outage> all = outages_;
  if (in_outage()) all.push_back(open_outage(now));
  return all;
}

}  // namespace ibconform::watching
