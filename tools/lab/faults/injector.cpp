#include "tools/lab/faults/injector.h"

namespace ibconform::faults {
namespace {

// Requests that the SM never answers would otherwise pile up.
constexpr size_t most_pending = 100'000;

bool is_mutant(const Fault& fault) { return fault.name.find('.') != std::string::npos; }

uint64_t transaction_of(const SaHeader& header) {
  return uint64_t{header[SaHeader::tid_high]} << 32 | header[SaHeader::tid];
}

// Keeps a changed request from hurting the SM: a fault is a wrong answer, never an outage.
void make_harmless(Exchange& x) {
  Message& request = x.request;
  if (request.is(PathRecord::layout)) {
    const uint64_t ends = PathRecord::sgid.mask | PathRecord::dgid.mask | PathRecord::slid.mask |
                          PathRecord::dlid.mask;
    // With neither end, OpenSM walks every pair.
    if ((request.mask() & ends) == 0) request = x.asked;
  } else if (request.is(SlToVlRecord::layout) && request.mask() != x.asked.mask() &&
             (!request.names(SlToVlRecord::lid) || SlToVlRecord::lid.zero_in(request.payload))) {
    // It might look for these ports on a node that does not have them.
    request.unname(SlToVlRecord::input_port, SlToVlRecord::output_port);
  } else if (request.is(McMemberRecord::layout) && !request.names(McMemberRecord::rate) &&
             !request[McMemberRecord::rate].defined() && request.mask() != x.asked.mask()) {
    // A debug build asserts that the code is valid.
    request.unname(McMemberRecord::rate_selector);
  }
}

// Nothing in the reply may give away that the SM was asked something else.
void disguise(Exchange& x) {
  if (x.request == x.asked) return;
  x.reply->header.set(SaHeader::component_mask, x.asked.mask())
      .set(SaHeader::modifier, x.asked.header[SaHeader::modifier]);
  if (!x.reply->ok() && x.reply->payload == x.request.payload) x.reply->payload = x.asked.payload;
}

}  // namespace

Injector::Injector(const std::vector<std::string>& names, uint64_t sa_key) : sa_key_(sa_key) {
  for (const std::string& name : names) faults_.push_back(make_fault(name, dice_));
}

Injector::Pending Injector::begin(Lid client, ByteView mad) {
  Pending pending{{memory_, sa_key_, client, Message::from(mad)}};
  for (Fault& fault : faults_) {
    if (fault.applies(pending.exchange) &&
        (!is_mutant(fault) || dice_.roll(dice_.mutant_percent))) {
      pending.faults.push_back(&fault);
    }
  }
  return pending;
}

Delivery Injector::finish(Pending& pending) {
  Exchange& x = pending.exchange;
  for (Fault* fault : pending.faults) {
    if (fault->effect.after) fault->effect.after(x);
  }
  return {x.reply->bytes(), x.lost ? 0 : x.copies, x.delay};
}

Passage Injector::on_request(Lid source, ByteView mad) {
  Pending pending = begin(source, mad);
  Exchange& x = pending.exchange;
  const bool wants_answer = !is_response(x.asked.method());
  for (Fault* fault : pending.faults) {
    if (fault->effect.before && !x.lost && !x.reply) fault->effect.before(x);
    if (!wants_answer) x.reply.reset();
  }
  if (x.lost) return {};
  if (x.reply) return {.answer = finish(pending)};

  make_harmless(x);
  Passage passage{x.request == x.asked ? Bytes(mad.begin(), mad.end()) : x.request.bytes(),
                  x.seen_as};
  if (wants_answer) {
    if (pending_.size() >= most_pending) pending_.clear();
    const std::pair key{x.seen_as, transaction_of(x.asked.header)};
    pending_.erase(key);
    pending_.emplace(key, std::move(pending));
  }
  return passage;
}

Delivery Injector::on_reply(Lid& destination, ByteView mad) {
  const SaHeader header = SaHeader::from(mad);
  if (!is_response(header[SaHeader::method])) {
    Pending report = begin(destination, mad);
    report.exchange.reply = report.exchange.asked;
    return finish(report);
  }
  auto found = pending_.extract({destination, transaction_of(header)});
  if (found.empty()) return {Bytes(mad.begin(), mad.end()), 1};

  Exchange& x = found.mapped().exchange;
  destination = x.requester;
  x.reply = Message::from(mad);
  memory_.learn(x.requester, x.request, *x.reply);
  disguise(x);
  return finish(found.mapped());
}

}  // namespace ibconform::faults
