// One reliable connection through librdmacm. Every wait has a deadline and heeds Ctrl-C.
#pragma once

#include <chrono>
#include <memory>

#include "harness/base/errors.h"
#include "harness/wire/ping_message.h"

namespace ibconform {

// The adapter reported a failed transfer, or the peer broke the protocol.
class TransferFailed : public std::runtime_error {
 public:
  TransferFailed(std::string wanted, const std::string& came)
      : runtime_error(came), expected(std::move(wanted)) {}
  std::string expected;
};

class PeerLeft : public CouldNotTest {
 public:
  PeerLeft() : CouldNotTest("the peer disconnected") {}
};

struct PingEndpoint {
  std::string address;  // The server's. Empty in a server that listens everywhere.
  std::string source;   // The client's own; empty to let the routing table choose.
  unsigned port = default_ping_port;
  std::chrono::milliseconds timeout{5000};  // For each step.
  std::chrono::seconds wait{0};             // For the other end to be started.
};

class PingLink {
 public:
  // Both throw UsageError for a name that is no address, and CouldNotTest for the rest.
  static PingLink connect(const PingEndpoint& endpoint);
  static PingLink accept(const PingEndpoint& endpoint,
                         const std::function<void(const std::string& address)>& listening);
  PingLink(PingLink&&) noexcept;
  ~PingLink();

  std::string peer() const;
  std::string port_name() const;
  std::optional<Guid> port_guid() const;  // Nothing on Ethernet.

  // Registered memory, which lives as long as the link.
  struct Buffer {
    std::span<uint8_t> bytes;
    uint32_t local_key;
    PingMessage offer;  // Tells the peer how to reach it.
  };
  enum class Access { local, peer_reads, peer_writes };
  Buffer allocate(size_t size, Access access);

  // These throw TransferFailed, PeerLeft, Interrupted, or CouldNotTest after the timeout.
  void send(const PingMessage& message);
  PingMessage receive();
  // Both move as many bytes as `remote` offers, which must fit in `local`.
  void read(const Buffer& local, const PingMessage& remote);
  void write(const Buffer& local, const PingMessage& remote);

 private:
  struct Parts;
  explicit PingLink(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

}  // namespace ibconform
