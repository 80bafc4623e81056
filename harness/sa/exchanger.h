// Gets requests to the SA and their replies back: TIDs, pacing, deadlines, BUSY and retries.
// It sends whatever it is given, so only the Client and its Ledger may hold one.
#pragma once

#include <map>

#include "harness/sa/client.h"
#include "harness/sa/deafness.h"
#include "harness/sa/fabric_shape.h"
#include "harness/sa/pacer.h"
#include "harness/sa/switch_guard.h"
#include "harness/sa/time_share.h"

namespace ibconform {

class Exchanger {
 public:
  static constexpr unsigned most_attempts = 5;
  static NoAnswer out_of_attempts(const Request& request);

  Exchanger(std::unique_ptr<MadPort> port, const ClientOptions& options);

  World& world() const { return *options_.world; }
  MadPort& port() const { return *port_; }
  const FabricShape& shape() const { return shape_; }

  // Sends it until it is answered, so it must be safe to repeat.
  AnyReply ask(const Request& request);
  // Sends it again only after BUSY. Nothing if no answer comes in `patience` timeouts.
  std::optional<AnyReply> ask_once(const Request& request, unsigned patience = 1);
  // Sends them side by side, each once. Nothing in place of one that got no answer in its time.
  std::vector<std::optional<AnyReply>> ask_each_once(std::span<const Request> requests);
  void load(size_t count, double rate, const std::function<Request(size_t)>& request,
            const std::function<bool(const Timed&)>& done);

  // After `unanswered` got no reply: returns once the SA answers about the fabric, or throws
  // SaSilent. True if the SA was there all along, if only locked.
  bool await_sa(const Request& unanswered);
  // Whether the SA answers one untrusted Get(ClassPortInfo), as it may do while it is locked.
  bool sa_is_there();
  // Takes in what arrives until `deadline`, or until one thing has.
  void listen(Clock::time_point deadline);

  Traffic traffic;
  std::vector<ReplyDefect> defects;
  std::vector<Client::Report> reports;

 private:
  struct Flight {
    size_t index;
    Clock::time_point sent;
    Clock::time_point deadline;
    bool likely_ignored = false;  // Then its loss is no sign of strain.
  };
  struct Landing {
    Flight flight;
    std::optional<Bytes> mad;  // Nothing if it timed out.
  };

  Milliseconds timeout_for(const Request& request) const;
  uint64_t key_for(const Request& request) const;
  void await_turn();
  void launch(const Request& request, size_t index, Milliseconds timeout);
  std::optional<Landing> next_landing(Clock::time_point until);
  Landing await_landing();
  void adapt_pace(const Landing& landing);
  AnyReply decode(const Request& request, ByteView mad);
  std::optional<Volley> ask_for_proof(std::span<const Request> requests);
  bool sa_is_unlocked();
  void require_working_key();
  void keep_report(ByteView mad);

  std::unique_ptr<MadPort> port_;
  ClientOptions options_;
  FabricShape shape_;
  SwitchGuard guard_{world(), shape_, [this](auto requests) { return ask_for_proof(requests); }};
  Pacer pacer_;
  TimeShare share_;
  Deafness deafness_;
  uint32_t next_tid_;
  std::map<uint32_t, Flight> flights_;
  bool silent_ = false;
};

}  // namespace ibconform
