// The one way to ask the SA anything. It enforces the safety level, paces and retries requests,
// validates replies and owns every write until it is undone. Not thread-safe.
#pragma once

#include <set>

#include "harness/sa/level.h"
#include "harness/sa/reply.h"
#include "harness/transport/world.h"

namespace ibconform {

// No reply came, after every retry.
class NoAnswer : public CouldNotTest {
  using CouldNotTest::CouldNotTest;
};

// The SA no longer answers anything about the fabric, so there is no point in going on.
class SaSilent : public NoAnswer {
  using NoAnswer::NoAnswer;
};

// A write got no answer and cannot simply be repeated. It will be undone like any other.
class AnswerLost : public NoAnswer {
  using NoAnswer::NoAnswer;
};

// The key is wrong, or the SA wants one. Trying again would only raise another alarm.
class KeyProblem : public CouldNotTest {
  using CouldNotTest::CouldNotTest;
};

// The request was not sent, because it is above the safety level or could do harm. See safety.h.
class Refused : public CouldNotTest {
  using CouldNotTest::CouldNotTest;
};

// The write was not sent, because it would touch something that this run did not make.
class HeldByAnother : public Refused {
  using Refused::Refused;
};

// The forwarding table was not asked for, because its switch may not be routed. See switch_guard.h.
class SwitchNotRouted : public Refused {
  using Refused::Refused;
};

// The user wants no forwarding table read.
class RoutesNotRead : public Refused {
 public:
  RoutesNotRead() : Refused("needs the forwarding tables, which --no-routes leaves unread") {}
};

struct ClientOptions {
  Level level = Level::read;
  std::optional<uint64_t> key;
  Milliseconds timeout{1000};
  double request_rate = 5000;  // A second, at most.
  double share_of_time = 0.5;  // How much of the SA's time to take, at most.
  double write_rate = 5;       // Joins and leaves that succeed, a second; 0 lifts the cap.
  bool read_routes = true;
  std::string journal_folder;  // Empty for no journal.
  std::string fabric_name;     // Tells simulated fabrics on one host apart, whose GUIDs are alike.
  std::shared_ptr<World> world = real_world();
};

struct Traffic {
  size_t requests = 0;
  size_t reply_bytes = 0;
  size_t timeouts = 0;
  size_t busy = 0;
  size_t outages = 0;  // Times that the SA was away or moved, and may have forgotten our writes.
  size_t membership_changes = 0;
};

// How one request of a load test ended.
struct Timed {
  size_t index;
  Clock::duration latency;        // From when it left.
  std::optional<AnyReply> reply;  // Nothing if it was lost.
};

class AnswerMemo;

using Layouts = std::set<const Layout*>;

class Client {
 public:
  // Reaches the SA untrusted, then tries the key with one request. Throws CouldNotTest with
  // the reason if either fails.
  Client(std::unique_ptr<MadPort> port, ClientOptions options);
  ~Client();

  World& world() const;
  const LocalPort& local() const;
  void refresh_local();
  Level level() const;
  bool trusted() const;
  bool reads_routes() const;
  // False for a hardened SA, which ignores most requests without the key. Found out once.
  bool answers_untrusted();
  const ClassPortInfo& class_port_info() const;
  const Traffic& traffic() const;
  // The types of record asked about since this was emptied. What keeps answers adds to it too.
  Layouts& consulted();
  // About how large the answer to a request would be, once the node table has been fetched.
  size_t reply_bytes(const Request& request) const;
  // One example of each defect, by kind and record type, among all replies so far.
  const std::vector<ReplyDefect>& reply_defects() const;

  // A refusal by the SA is a reply. Throws NoAnswer, MalformedReply, Refused or Interrupted.
  AnyReply exchange(const Request& request);
  // Queries only. None is sent unless all may be.
  std::vector<AnyReply> exchange_all(std::span<const Request> requests);
  // For a request that the SA may ignore. Nothing means silence from an SA that answers others.
  std::optional<AnyReply> exchange_or_silence(const Request& request);
  // Says that exchange_or_silence() will be called with this request, which must need no undoing.
  // All that are announced leave with the first of them, so that their timeouts run together.
  void announce(const Request& request);
  // Until it is replaced, `memo` may answer for the SA. Returns the one before. See answer_memo.h.
  AnswerMemo* use_memo(AnswerMemo* memo);
  // Disruptive. Sends `count` queries at `rate` a second, each once, while the host has room for
  // them, until `done` returns false.
  void load(size_t count, double rate, const std::function<Request(size_t)>& request,
            const std::function<bool(const Timed&)>& done);

  template <class R>
  Reply<R> get(const Query<R>& query) {
    return Reply<R>(exchange(query.request(Method::get)));
  }
  template <class R>
  Reply<R> table(const Query<R>& query) {
    return Reply<R>(exchange(query.request(Method::get_table)));
  }
  template <class R>
  Reply<R> set(const Query<R>& query) {
    return Reply<R>(exchange(query.request(Method::set)));
  }
  template <class R>
  Reply<R> remove(const Query<R>& query) {
    return Reply<R>(exchange(query.request(Method::remove)));
  }

  // Random, and the same for the whole run. Put it in what you create (MGID, Q_Key, service id),
  // so that two runs never meet and a leftover can be told from another program's.
  uint32_t run_tag() const;
  // Undoes the writes made so far, but for those kept. Returns what could not be undone.
  std::vector<std::string> undo_writes();
  // Spares the writes made so far until undo_everything().
  void keep_writes();
  std::vector<std::string> undo_everything();
  struct Recovery {
    std::vector<std::string> removed;
    std::vector<std::string> left;
    std::vector<std::string> notes;  // Journals that were not touched, and why.
  };
  // Undoes what killed runs on this port left behind, as their journals tell it.
  Recovery recover();

  // False if another program on this port holds the Report method.
  bool listen_for_reports();
  struct Report {
    Notice notice;
    SaHeader header;  // A Report that is sent again keeps its TID.
  };
  // Waits until a Report that has come satisfies `wanted`, or `wait` passes.
  std::optional<Report> await_report(const std::function<bool(const Notice&)>& wanted,
                                     Milliseconds wait);
  // Every Report since forget_reports(), in order of arrival. All have been acknowledged.
  const std::vector<Report>& reports() const;
  void forget_reports();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ibconform
