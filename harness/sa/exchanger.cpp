#include "harness/sa/exchanger.h"

#include <fmt/core.h>

#include "harness/base/interrupt.h"
#include "harness/transport/flow_control.h"

namespace ibconform {
namespace {

using namespace std::chrono_literals;

constexpr unsigned most_busy_replies = 12;
constexpr size_t most_reports_kept = 100'000;
// Long enough for an SM to restart, and short enough to stop within seconds.
constexpr Milliseconds silence_endured = 7s;

bool is_busy(ByteView mad) { return is_busy(SaHeader::from(mad)[SaHeader::status]); }

}  // namespace

Exchanger::Exchanger(std::unique_ptr<MadPort> port, const ClientOptions& options)
    : port_(std::move(port)),
      options_(options),
      pacer_(world(), options.request_rate),
      share_(world(), options.share_of_time),
      deafness_(most_attempts),
      next_tid_(world().random()) {}

// The kernel's timer covers a whole reply, so a large one gets longer.
Milliseconds Exchanger::timeout_for(const Request& request) const {
  constexpr size_t bytes_per_timeout = 2 << 20;
  return deafness_.timeout_for(request, options_.timeout) *
         (1 + std::min<size_t>(shape_.reply_bytes(request) / bytes_per_timeout, 4));
}

uint64_t Exchanger::key_for(const Request& request) const {
  if (request.trust == Trust::untrusted) return 0;
  if (request.trust == Trust::best) return options_.key.value_or(0);
  // Not derived from the real key, since the SM logs it.
  constexpr uint64_t wrong = 0x6e6f'7420'6b65'7921;
  return options_.key == wrong ? wrong + 1 : wrong;
}

// Answers that came during a rest would seem slow, so only the cap holds while some are awaited.
void Exchanger::await_turn() {
  if (flights_.empty()) share_.rest();
  pacer_.wait();
}

void Exchanger::launch(const Request& request, size_t index, Milliseconds timeout) {
  // Every attempt has its own TID: the kernel drops an RMPP reply that repeats a recent one.
  const uint32_t tid = next_tid_++;
  const Clock::time_point sent = world().now();
  port_->send(request.encode(tid, key_for(request)), timeout);
  ++traffic.requests;
  pacer_.count();
  flights_[tid] = {index, sent, world().now() + timeout + notice_margin,
                   deafness_.suspects(request)};
}

std::optional<Exchanger::Landing> Exchanger::next_landing(Clock::time_point until) {
  const auto soonest = std::ranges::min_element(
      flights_, {}, [](const auto& entry) { return entry.second.deadline; });
  if (soonest != flights_.end()) until = std::min(until, soonest->second.deadline);

  auto arrival = port_->receive(std::chrono::ceil<Milliseconds>(until - world().now()));
  if (arrival && arrival->kind == Arrival::Kind::report) {
    keep_report(arrival->mad);
  } else if (arrival) {
    if (auto ended = flights_.extract(SaHeader::from(arrival->mad)[SaHeader::tid])) {
      if (arrival->kind == Arrival::Kind::timeout) return Landing{ended.mapped(), std::nullopt};
      traffic.reply_bytes += arrival->mad.size();
      return Landing{ended.mapped(), std::move(arrival->mad)};
    }
  }
  if (soonest == flights_.end() || world().now() < soonest->second.deadline) return std::nullopt;
  return Landing{flights_.extract(soonest).mapped(), std::nullopt};
}

Exchanger::Landing Exchanger::await_landing() {
  for (;;) {
    if (auto landing = next_landing(Clock::time_point::max())) {
      adapt_pace(*landing);
      return std::move(*landing);
    }
  }
}

void Exchanger::adapt_pace(const Landing& landing) {
  const Flight& flight = landing.flight;
  if (landing.mad) {
    deafness_.answer_took(world().now() - flight.sent);
    share_.charge_since(flight.sent);
  }
  if (!landing.mad) {
    ++traffic.timeouts;
    if (!flight.likely_ignored) pacer_.slow_down(2);
  } else if (is_busy(*landing.mad)) {
    ++traffic.busy;
    pacer_.slow_down(1.1);
  } else if (world().now() - flight.sent > (flight.deadline - flight.sent) / 4) {
    pacer_.slow_down(1.5);
  } else {
    pacer_.recover();
  }
}

AnyReply Exchanger::decode(const Request& request, ByteView mad) {
  silent_ = false;
  deafness_.answered(request);
  const auto remember = [this](const ReplyDefect& defect) {
    const auto same = [&](const ReplyDefect& known) {
      return known.kind == defect.kind && known.layout == defect.layout &&
             (known.actual == defect.actual || defect.kind == ReplyDefect::Kind::length);
    };
    if (defects.size() < 1000 && std::ranges::none_of(defects, same)) defects.push_back(defect);
  };
  try {
    std::vector<ReplyDefect> found;
    AnyReply reply = decode_reply(request, mad, found);
    std::ranges::for_each(found, remember);
    shape_.learn(reply);
    return reply;
  } catch (const MalformedReply& error) {
    remember(error.defect);
    throw;
  }
}

void Exchanger::keep_report(ByteView mad) {
  if (mad.size() < SaHeader::size + Notice::size || reports.size() >= most_reports_kept) return;
  reports.push_back({Notice::from(mad.subspan(SaHeader::size)), SaHeader::from(mad)});
}

std::optional<AnyReply> Exchanger::ask_once(const Request& request, unsigned patience) {
  if (request.layout == &SlToVlRecord::layout && shape_.in_doubt()) {
    throw Refused(request.describe() + " was not sent again: its LID may be another's by now");
  }
  flights_.clear();
  for (unsigned refusals = 0; refusals < most_busy_replies; ++refusals) {
    // Nothing, not even the pacer, comes between the proof and the query that rests on it.
    if (reaches_first_block(request)) {
      guard_.require_routed(LinearForwardingRecord::lid.read(request.payload), port_->local().gid);
    } else {
      await_turn();
    }
    launch(request, 0, timeout_for(request) * patience);
    const Landing landing = await_landing();
    if (!landing.mad) {
      deafness_.missed(request);
      return std::nullopt;
    }
    if (!is_busy(*landing.mad)) return decode(request, *landing.mad);
    world().sleep_for(1ms * (1U << refusals));
  }
  throw SaSilent(fmt::format("the SA answered BUSY {} times running; the last request was {}",
                             most_busy_replies, request.describe()));
}

AnyReply Exchanger::ask(const Request& request) {
  for (unsigned attempt = 0; attempt < most_attempts; ++attempt) {
    // An SA that is slow, not deaf, needs longer rather than more of the same.
    if (auto reply = ask_once(request, attempt < 3 ? 1 : attempt - 1)) {
      // With no SA behind it, the peer's kernel says UNSUPPORTED.
      if (reply->status != Status::unsupported || await_sa(request)) return std::move(*reply);
    } else {
      await_sa(request);
    }
  }
  if (key_for(request) != 0) require_working_key();
  throw out_of_attempts(request);
}

NoAnswer Exchanger::out_of_attempts(const Request& request) {
  return NoAnswer(fmt::format("no answer to {} in {} attempts, though the SA answers others",
                              request.describe(), most_attempts));
}

// A new master may have another key, and would raise an alarm for every request that is left.
void Exchanger::require_working_key() {
  if (ask_once(Query<ClassPortInfo>().request(Method::get), 2)) return;
  options_.key.reset();
  throw SaSilent("the SA has stopped answering with the key, so its key has probably changed");
}

// The pacer is paid afterwards, so that the answers are of one moment at any rate.
std::optional<Volley> Exchanger::ask_for_proof(std::span<const Request> requests) {
  if (interrupted()) throw Interrupted();
  flights_.clear();
  await_turn();
  Volley volley{world().now(), {}};
  for (size_t index = 0; index < requests.size(); ++index) {
    launch(requests[index], index, timeout_for(requests[index]));
  }
  std::vector<std::optional<Bytes>> mads(requests.size());
  while (!flights_.empty()) {
    Landing landing = await_landing();
    mads[landing.flight.index] = std::move(landing.mad);
  }
  for (size_t index = 0; index < requests.size(); ++index) {
    if (!mads[index] || is_busy(*mads[index])) {
      ask(requests[index]);  // Waits for the SA, or throws. The answer comes too late to count.
      return std::nullopt;
    }
    const AnyReply& reply = volley.replies.emplace_back(decode(requests[index], *mads[index]));
    if (reply.status == Status::unsupported && !await_sa(requests[index])) return std::nullopt;
  }
  return volley;
}

bool Exchanger::sa_is_there() {
  const auto reply = ask_once(Query<ClassPortInfo>().untrusted().request(Method::get));
  if (!reply || reply->status != Status::unsupported) return reply.has_value();
  world().sleep_for(100ms);
  return false;
}

// OpenSM answers ClassPortInfo without the lock that it holds while it routes. These two need the
// lock. A hardened SA answers the first, and one that ignores paths the second.
bool Exchanger::sa_is_unlocked() {
  const LocalPort& local = port_->local();
  const std::array witnesses = {
      Query<PathRecord>()
          .where(PathRecord::sgid, local.gid)
          .where(PathRecord::dgid, local.gid)
          .untrusted()
          .request(Method::get),
      Query<NodeRecord>().where(NodeRecord::lid, local.lid).untrusted().request(Method::get)};
  return std::ranges::any_of(witnesses, [this](const Request& witness) {
    flights_.clear();
    await_turn();
    launch(witness, 0, options_.timeout);
    return await_landing().mad.has_value();
  });
}

bool Exchanger::await_sa(const Request& unanswered) {
  const Lid sm_before = port_->local().sm_lid;
  const Clock::time_point give_up = world().now() + (silent_ ? 0ms : silence_endured);
  bool there = true;
  bool all_along = true;
  do {
    port_->refresh();
    there = sa_is_there();
    all_along = all_along && there && port_->local().sm_lid == sm_before;
    if (!there || !sa_is_unlocked()) continue;
    if (!all_along) {
      ++traffic.outages;
      shape_.doubt();
    }
    return all_along;
  } while (world().now() < give_up && !interrupted());
  silent_ = true;
  throw SaSilent(fmt::format(
      "the SA at LID {} {}; the last request was {}", to_text(port_->local().sm_lid),
      there ? "answers nothing about the fabric, as while the SM computes routes" : "is silent",
      unanswered.describe()));
}

std::vector<std::optional<AnyReply>> Exchanger::ask_each_once(std::span<const Request> requests) {
  flights_.clear();
  std::vector<std::optional<AnyReply>> replies(requests.size());
  for (size_t next = 0; next < requests.size() || !flights_.empty();) {
    for (; next < requests.size() && flights_.size() < requests_per_agent; ++next) {
      await_turn();
      launch(requests[next], next, timeout_for(requests[next]));
      flights_.at(next_tid_ - 1).likely_ignored = true;
    }
    const Landing landing = await_landing();
    const size_t index = landing.flight.index;
    if (landing.mad) replies[index] = decode(requests[index], *landing.mad);
  }
  return replies;
}

void Exchanger::load(size_t count, double rate, const std::function<Request(size_t)>& request,
                     const std::function<bool(const Timed&)>& done) {
  flights_.clear();
  const Clock::time_point start = world().now();
  const auto due = [&](size_t index) {
    return start +
           std::chrono::duration_cast<Clock::duration>(1s * (static_cast<double>(index) / rate));
  };
  std::map<size_t, Request> sent;
  for (size_t next = 0; (next < count && !interrupted()) || !flights_.empty();) {
    const bool may_send =
        next < count && !interrupted() && flights_.size() < most_requests_in_flight;
    // Answers come first, or their wait at this host would pass for latency. Waits are whole
    // milliseconds, so the last one before a send is spent polling.
    auto landing = next_landing(may_send ? due(next) - 1ms : Clock::time_point::max());
    if (!landing) {
      if (!may_send || world().now() < due(next)) continue;
      const Request& fresh = sent.emplace(next, request(next)).first->second;
      launch(fresh, next++, timeout_for(fresh));
      continue;
    }
    const size_t index = landing->flight.index;
    Timed timed{index, world().now() - landing->flight.sent, std::nullopt};
    const Request asked = std::move(sent.extract(index).mapped());
    if (landing->mad) timed.reply = decode(asked, *landing->mad);
    if (!done(timed)) count = next;
  }
}

void Exchanger::listen(Clock::time_point deadline) {
  flights_.clear();
  next_landing(deadline);
}

}  // namespace ibconform
