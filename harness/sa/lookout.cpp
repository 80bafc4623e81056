#include "harness/sa/lookout.h"

#include <algorithm>

#include "harness/sa/safety.h"

namespace ibconform {
namespace {

Lookout::Outcome unanswered(Lookout::Ticket ticket, const Request& request) {
  return {.ticket = ticket, .asked = request.layout};
}

}  // namespace

Lookout::Lookout(std::unique_ptr<MadPort> port, const ClientOptions& options)
    : world_(options.world),
      port_(std::move(port)),
      key_(options.key),
      first_tid_(world_->random()) {}

size_t Lookout::expected_bytes(const Request& request) const {
  return shape_.known() ? shape_.reply_bytes(request) : 0;
}

Lookout::Ticket Lookout::send(const Request& request, Milliseconds timeout) {
  const SafetyContext context{port_->local(), shape_, false, 0};
  // Most that need the shape are safe only on a fabric that holds still. The P_Key tables and the
  // multicast trees need it only for their size.
  const bool is_only_large =
      shape_.known() && (request.layout == &PKeyTableRecord::layout ||
                         request.layout == &MulticastForwardingRecord::layout);
  if ((needs_shape(request) && !is_only_large) || !hazard(request, context).empty() ||
      level_needed(request, context) != Level::read) {
    throw Refused(request.describe() + " is not sent to an SM that may be starting");
  }
  const auto ticket = static_cast<Ticket>(traffic_.requests++);
  const uint64_t key = request.trust == Trust::best ? key_.value_or(0) : 0;
  port_->send(request.encode(first_tid_ + ticket, key), timeout);
  awaited_[ticket] = {request, world_->now() + timeout + notice_margin};
  return ticket;
}

std::optional<Lookout::Outcome> Lookout::receive(Milliseconds wait) {
  if (const auto arrival = port_->receive(wait)) {
    const auto ended = awaited_.extract(SaHeader::from(arrival->mad)[SaHeader::tid] - first_tid_);
    if (!ended) return std::nullopt;
    if (arrival->kind != Arrival::Kind::reply)
      return unanswered(ended.key(), ended.mapped().request);
    return outcome_of(ended.key(), ended.mapped().request, arrival->mad);
  }
  const auto overdue = std::ranges::find_if(
      awaited_, [this](const auto& entry) { return entry.second.deadline < world_->now(); });
  if (overdue == awaited_.end()) return std::nullopt;
  const auto ended = awaited_.extract(overdue);
  return unanswered(ended.key(), ended.mapped().request);
}

Lookout::Outcome Lookout::outcome_of(Ticket ticket, const Request& request, ByteView mad) {
  traffic_.reply_bytes += mad.size();
  const Status status = SaHeader::from(mad)[SaHeader::status];
  if (is_busy(status)) return unanswered(ticket, request);
  // With no SA behind it, the peer's kernel says UNSUPPORTED.
  const bool no_sa = status == Status::unsupported;
  Outcome outcome{ticket, !no_sa, std::nullopt, mad.size(), request.layout, no_sa};
  try {
    std::vector<ReplyDefect> defects;
    shape_.learn(outcome.reply.emplace(decode_reply(request, mad, defects)));
  } catch (const MalformedReply&) {
    // That is an answer all the same, and `run` says what is wrong with it.
  }
  return outcome;
}

}  // namespace ibconform
