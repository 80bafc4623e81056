#include "harness/sa/client.h"

#include <fmt/core.h>

#include <utility>

#include "harness/base/interrupt.h"
#include "harness/sa/announced.h"
#include "harness/sa/answer_memo.h"
#include "harness/sa/ledger.h"
#include "harness/sa/safety.h"

namespace ibconform {
namespace {

// A run plans for fewer than 300; the rest is room for cases that have to be repeated.
constexpr size_t most_membership_changes = 350;
constexpr unsigned most_unanswered_in_a_row = 2;

ClassPortInfo greet(Exchanger& exchanger) {
  const LocalPort& local = exchanger.port().local();
  try {
    const Reply<ClassPortInfo> reply(
        exchanger.ask(Query<ClassPortInfo>().untrusted().request(Method::get)));
    if (reply.ok()) return reply.record();
    throw CouldNotTest("the SA answers Get(ClassPortInfo) with " + to_text(reply.status));
  } catch (const SaSilent& silence) {
    throw SaSilent(
        fmt::format("{}\nPort {} is active, so an SM has been here. It may have stopped, or be in "
                    "its first sweep.",
                    silence.what(), local.name()));
  }
}

// A wrong key raises an alarm at the SM each time, so it gets one request, and a patient one.
void try_key(Exchanger& exchanger, Milliseconds timeout) {
  const auto patience = static_cast<unsigned>(std::max<int64_t>(Milliseconds(2000) / timeout, 1));
  if (exchanger.ask_once(Query<ClassPortInfo>().request(Method::get), patience)) return;
  // An SM that routes may have no thread left for any request.
  if (!exchanger.sa_is_there())
    throw SaSilent("the SA has stopped answering, with the key and without it");
  throw KeyProblem(
      "the SA answers without the key but not with it, so the key is probably wrong\n"
      "It was sent once and will not be sent again. It must equal the SM's sa_key. "
      "If it does, that one answer was lost: run again.");
}

}  // namespace

struct Client::Parts {
  Parts(std::unique_ptr<MadPort> port, ClientOptions given)
      : options(std::move(given)),
        exchanger(std::move(port), options),
        ledger(exchanger, options) {}

  // Every request passes here, and nowhere else is one judged.
  void admit(const Request& request) {
    if (interrupted()) throw Interrupted();
    consulted.insert(request.layout);
    if (!options.read_routes && (request.layout == &LinearForwardingRecord::layout ||
                                 request.layout == &MulticastForwardingRecord::layout)) {
      throw RoutesNotRead();
    }
    if (needs_shape(request) && (!exchanger.shape().known() || exchanger.shape().in_doubt())) {
      exchanger.ask(Query<NodeRecord>().request(Method::get_table));
    }
    const bool is_write = !request.is_query();
    if (is_write && memo) memo->forget();
    const SafetyContext context{exchanger.port().local(), exchanger.shape(),
                                is_write && ledger.is_own(request),
                                is_write ? ledger.held(request) : uint8_t{0}};
    if (const std::string reason = hazard(request, context); !reason.empty()) {
      throw Refused(fmt::format("{} is never sent: {}", request.describe(), reason));
    }
    if (const Level needed = level_needed(request, context); needed > options.level) {
      throw Refused(
          fmt::format("{} was not sent: it needs {}", request.describe(), flag_for(needed)));
    }
    if (request.layout == &McMemberRecord::layout && request.method == Method::set &&
        options.level == Level::write &&
        exchanger.traffic.membership_changes >= most_membership_changes) {
      throw Refused("this run has made as many joins and leaves as --writes allows");
    }
  }

  // An SA that ignores one kind of query is not made to ignore a thousand of them.
  template <class Ask>
  auto unless_ignored(const Request& request, const Ask& ask) {
    unsigned& misses = unanswered[{request.layout, request.method, request.trust}];
    if (misses >= most_unanswered_in_a_row) {
      throw NoAnswer(fmt::format("the SA does not answer {}({}){}", to_text(request.method),
                                 request.layout->name,
                                 request.trust == Trust::untrusted ? " without the key" : ""));
    }
    try {
      auto answer = ask();
      misses = 0;
      return answer;
    } catch (const NoAnswer& error) {
      if (typeid(error) == typeid(NoAnswer)) ++misses;
      throw;
    }
  }

  std::optional<AnyReply> recall(const Request& request) const {
    return memo ? memo->recall(request) : std::nullopt;
  }

  AnyReply kept(AnyReply reply) const {
    if (memo) memo->keep(reply);
    return reply;
  }

  ClientOptions options;
  Exchanger exchanger;
  Ledger ledger;
  Announced announced{exchanger, [this](const Request& request) { admit(request); }};
  AnswerMemo* memo = nullptr;
  Layouts consulted;
  ClassPortInfo class_port_info;
  std::optional<bool> answers_untrusted;
  std::map<std::tuple<const Layout*, Method, Trust>, unsigned> unanswered;
};

Client::Client(std::unique_ptr<MadPort> port, ClientOptions options) {
  if (options.key == 0U) options.key.reset();
  parts_ = std::make_unique<Parts>(std::move(port), std::move(options));
  parts_->class_port_info = greet(parts_->exchanger);
  if (trusted()) {
    try_key(parts_->exchanger, parts_->options.timeout);
  } else if (!answers_untrusted()) {
    throw KeyProblem(
        "the SA answers ClassPortInfo but ignores NodeRecord queries, so it needs the key\n"
        "NVIDIA's SM does this under sa_enhanced_trust_model. Give its sa_key with --smkey-file.");
  }
}

bool Client::answers_untrusted() {
  if (parts_->answers_untrusted) return *parts_->answers_untrusted;
  const auto query = Query<NodeRecord>().where(NodeRecord::lid, local().lid).untrusted();
  try {
    parts_->exchanger.ask(query.request(Method::get));
  } catch (const SaSilent&) {
    throw;
  } catch (const NoAnswer&) {
    return parts_->answers_untrusted.emplace(false);
  } catch (const MalformedReply&) {
    // That is an answer, and the checks say what is wrong with it.
  }
  return parts_->answers_untrusted.emplace(true);
}

Client::~Client() { undo_everything(); }

World& Client::world() const { return *parts_->options.world; }
const LocalPort& Client::local() const { return parts_->exchanger.port().local(); }
Level Client::level() const { return parts_->options.level; }
bool Client::trusted() const { return parts_->options.key.has_value(); }
bool Client::reads_routes() const { return parts_->options.read_routes; }
const ClassPortInfo& Client::class_port_info() const { return parts_->class_port_info; }
const Traffic& Client::traffic() const { return parts_->exchanger.traffic; }
const std::vector<ReplyDefect>& Client::reply_defects() const { return parts_->exchanger.defects; }
Layouts& Client::consulted() { return parts_->consulted; }
void Client::refresh_local() { parts_->exchanger.port().refresh(); }

size_t Client::reply_bytes(const Request& request) const {
  return parts_->exchanger.shape().reply_bytes(request);
}

AnyReply Client::exchange(const Request& request) {
  parts_->admit(request);
  if (request.trust == Trust::wrong_key) throw Refused("a wrong key is never sent with retries");
  if (auto reply = parts_->recall(request)) return std::move(*reply);
  return parts_->unless_ignored(request, [&] {
    return request.is_query() ? parts_->kept(parts_->exchanger.ask(request))
                              : *parts_->ledger.write(request, false);
  });
}

std::vector<AnyReply> Client::exchange_all(std::span<const Request> requests) {
  for (const Request& request : requests) {
    if (!request.is_query() || request.trust == Trust::wrong_key) {
      throw Refused(request.describe() + " cannot be sent in a batch");
    }
    parts_->admit(request);
  }
  std::vector<AnyReply> replies;
  replies.reserve(requests.size());
  for (const Request& request : requests) replies.push_back(exchange(request));
  return replies;
}

std::optional<AnyReply> Client::exchange_or_silence(const Request& request) {
  parts_->admit(request);
  if (auto outcome = parts_->announced.take(request)) return std::move(outcome->reply);
  for (unsigned attempt = 0; attempt < attempts_for_silence(request); ++attempt) {
    auto reply = request.is_query() ? parts_->exchanger.ask_once(request)
                                    : parts_->ledger.write(request, true);
    if (reply) return reply;
    if (request.is_query()) parts_->exchanger.await_sa(request);
  }
  return std::nullopt;
}

void Client::announce(const Request& request) { parts_->announced.add(request); }
AnswerMemo* Client::use_memo(AnswerMemo* memo) { return std::exchange(parts_->memo, memo); }

void Client::load(size_t count, double rate, const std::function<Request(size_t)>& request,
                  const std::function<bool(const Timed&)>& done) {
  if (level() != Level::disruptive) throw Refused("a load test needs --disruptive");
  // Now, because admit() cannot fetch it while requests are in flight.
  if (!parts_->exchanger.shape().known()) table(Query<NodeRecord>());
  const auto admitted = [&](size_t index) {
    Request next = request(index);
    if (!next.is_query() || next.trust == Trust::wrong_key || reaches_first_block(next)) {
      throw Refused(next.describe() + " cannot be part of a load test");
    }
    parts_->admit(next);
    return next;
  };
  parts_->exchanger.load(count, rate, admitted, done);
}

uint32_t Client::run_tag() const { return parts_->ledger.run_tag(); }
std::vector<std::string> Client::undo_writes() { return parts_->ledger.undo(false); }
void Client::keep_writes() { parts_->ledger.keep_all(); }
std::vector<std::string> Client::undo_everything() { return parts_->ledger.undo(true); }

Client::Recovery Client::recover() {
  if (level() == Level::read) throw Refused("undoing another run's writes needs --writes");
  return parts_->ledger.recover();
}

bool Client::listen_for_reports() { return parts_->exchanger.port().listen_for_reports(); }

std::optional<Client::Report> Client::await_report(const std::function<bool(const Notice&)>& wanted,
                                                   Milliseconds wait) {
  const Clock::time_point deadline = world().now() + wait;
  size_t seen = 0;
  for (bool last_look = false;; last_look = world().now() >= deadline) {
    for (; seen < reports().size(); ++seen) {
      if (wanted(reports()[seen].notice)) return reports()[seen];
    }
    if (last_look) return std::nullopt;
    if (interrupted()) throw Interrupted();
    parts_->exchanger.listen(deadline);
  }
}

const std::vector<Client::Report>& Client::reports() const { return parts_->exchanger.reports; }
void Client::forget_reports() { parts_->exchanger.reports.clear(); }

}  // namespace ibconform
