#include "harness/watch/pulse.h"

#include <algorithm>
#include <cmath>

namespace ibconform::watching {

Probe Pulse::next_probe(double now) const {
  if (!silence_) return Probe::service;
  if (!silence_->alive) return Probe::life;
  // The first few may simply have been lost.
  constexpr unsigned prompt_probes = 3;
  if (silence_->was_dead || silence_->service_probes < prompt_probes) return Probe::service;
  const double gap = std::pow(4, silence_->service_probes - prompt_probes + 1);
  return now < silence_->last_service_probe_at + std::min(gap, longest_gap) ? Probe::life
                                                                            : Probe::service;
}

bool Pulse::probe_sent(Probe probe, uint32_t ticket, double now) {
  const bool was_in_outage = in_outage();
  if (!silence_) silence_ = Silence{.since = now};
  Silence& silence = *silence_;
  if (silence.awaited && ++silence.missed == 1) silence.first_repeat = ticket;
  silence.awaited = ticket;
  if (probe == Probe::service) {
    ++silence.service_probes;
    silence.last_service_probe = ticket;
    silence.last_service_probe_at = now;
    silence.alive = silence.was_dead = false;
  }
  return in_outage() && !was_in_outage;
}

Pulse::Recovery Pulse::served(uint32_t ticket, double now) {
  Recovery recovery;
  // An SM that starts drops what comes before it is ready. One that answers an old request was
  // only held up, and has forgotten nothing.
  if (missed() > 0 && ticket > silence_->first_repeat) {
    recovery.dropped = {last_served_.value_or(0), now};
  }
  if (in_outage()) {
    recovery.outage = open_outage(now);
    recovery.outage->ended = true;
    recovery.outage->only_held_up = !recovery.dropped;
    outages_.push_back(*recovery.outage);
  }
  silence_.reset();
  last_served_ = now;
  port_down_since_.reset();
  port_down_seconds_ = 0;
  return recovery;
}

void Pulse::saw_life(uint32_t ticket) {
  if (!silence_ || ticket < silence_->last_service_probe) return;
  silence_->alive = true;
  if (silence_->awaited == ticket) silence_->awaited.reset();
}

void Pulse::saw_no_life() {
  if (!silence_) return;
  silence_->alive = false;
  silence_->was_dead = true;
}

void Pulse::own_port_is_down(bool down, double now) {
  if (down && !port_down_since_) port_down_since_ = now;
  if (down || !port_down_since_) return;
  port_down_seconds_ += now - *port_down_since_;
  port_down_since_.reset();
}

Outage Pulse::open_outage(double now) const {
  const double seconds = now - silence_->since;
  const double down = port_down_seconds_ + now - port_down_since_.value_or(now);
  return {silence_->since, seconds, false, std::min(down, seconds)};
}

std::vector<Outage> Pulse::outages(double now) const {
  std::vector<Outage> all = outages_;
  if (in_outage()) all.push_back(open_outage(now));
  return all;
}

}  // namespace ibconform::watching
