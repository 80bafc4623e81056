#include "tools/lab/hosts/sa_queue.h"

#include <algorithm>

namespace ibconform::lab {
namespace {

constexpr size_t most_in_flight = 512;
// Linux waits 3 s for an answer, and then 2 to 16 s before it asks again.
constexpr Clock::duration first_back_off = std::chrono::milliseconds(50);
constexpr Clock::duration longest_back_off = std::chrono::seconds(1);
constexpr Clock::duration long_silence = std::chrono::seconds(10);
constexpr uint64_t probe_mark = uint64_t{1} << 48;

}  // namespace

void SaQueue::add(Host& host, Host::Ticket ticket, Packet request) {
  waiting_.emplace(ticket, Outgoing{&host, std::move(request)});
}

void SaQueue::restart_clock(Clock::time_point now) {
  last_heard_ = now;
  back_off_ = first_back_off;
  next_probe_ = now + back_off_;
}

void SaQueue::hurry(Clock::time_point now) {
  restart_clock(now);
  next_probe_ = now;
}

std::optional<Host::Ticket> SaQueue::note_answer(Packet& answer, Clock::time_point now) {
  const uint64_t tid = be64toh(answer.header().tid);
  const auto ticket = static_cast<Host::Ticket>(tid);
  if (in_flight_.erase(ticket) == 0) return std::nullopt;
  // The SA answers in order, so what went before an answered probe is lost.
  if ((tid & probe_mark) != 0) waiting_.merge(in_flight_);
  restart_clock(now);
  return ticket;
}

bool SaQueue::send(Requests::value_type& request, bool is_probe, const Transmit& transmit) {
  auto& [ticket, outgoing] = request;
  if (!outgoing.host->awaits(ticket)) return false;
  outgoing.packet.header().tid = htobe64(driver_mark | (is_probe ? probe_mark : 0) | ticket);
  return transmit(*outgoing.host, outgoing.packet);
}

// They take turns, as an SA may ignore just one host.
void SaQueue::probe(const Transmit& transmit) {
  while (!in_flight_.empty()) {
    auto next = in_flight_.upper_bound(last_probe_);
    if (next == in_flight_.end()) next = in_flight_.begin();
    last_probe_ = next->first;
    if (send(*next, true, transmit)) return;
    in_flight_.erase(next);
  }
}

std::optional<Clock::time_point> SaQueue::run(const Transmit& transmit, Clock::time_point now) {
  if (now >= next_probe_) {
    probe(transmit);
    back_off_ = std::min(back_off_ * 2, longest_back_off);
    next_probe_ = now + back_off_;
  }
  if (in_flight_.empty()) restart_clock(now);
  while (!waiting_.empty() && in_flight_.size() < most_in_flight) {
    const auto next = in_flight_.insert(waiting_.extract(waiting_.begin())).position;
    if (!send(*next, false, transmit)) in_flight_.erase(next);
  }
  return in_flight_.empty() ? std::nullopt : std::optional(next_probe_);
}

bool SaQueue::settled(Clock::time_point now) const {
  return in_flight_.empty() ? waiting_.empty() : now - last_heard_ > long_silence;
}

}  // namespace ibconform::lab
