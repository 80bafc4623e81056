// For asking an SA that may be away. Unlike the Client it never waits for an answer, repeats a
// request or gives up. It sends only queries that the same rules allow at the read level.
#pragma once

#include <map>

#include "harness/sa/client.h"
#include "harness/sa/fabric_shape.h"

namespace ibconform {

class Lookout {
 public:
  using Ticket = uint32_t;  // Each request's is one more than the last's.

  struct Outcome {
    Ticket ticket;
    bool from_the_sa = false;       // Not if it timed out, or came back BUSY or UNSUPPORTED.
    std::optional<AnyReply> reply;  // Nothing if it timed out, or cannot be read.
    size_t bytes = 0;
    const Layout* asked = nullptr;
    bool no_sa_there = false;  // By the word of the peer's kernel.
  };

  Lookout(std::unique_ptr<MadPort> port, const ClientOptions& options);

  MadPort& port() const { return *port_; }
  const Traffic& traffic() const { return traffic_; }
  // About how large the answer would be; 0 until the node table has come.
  size_t expected_bytes(const Request& request) const;

  void use_key(uint64_t key) { key_ = key; }

  // Throws Refused.
  Ticket send(const Request& request, Milliseconds timeout);
  // Each request has one outcome. Nothing if `wait` passes, or a signal comes, first.
  std::optional<Outcome> receive(Milliseconds wait);

 private:
  struct Awaited {
    Request request;
    Clock::time_point deadline;
  };

  Outcome outcome_of(Ticket ticket, const Request& request, ByteView mad);

  std::shared_ptr<World> world_;
  std::unique_ptr<MadPort> port_;
  std::optional<uint64_t> key_;
  FabricShape shape_;
  Traffic traffic_;
  uint32_t first_tid_;
  std::map<Ticket, Awaited> awaited_;
};

}  // namespace ibconform
