// The other end of a ping, wrong on purpose: bad_ping_peer DEFECT ADDRESS PORT
#include <cstdio>
#include <map>

#include "harness/datapath/ping_link.h"

namespace ibconform {
namespace {

using Access = PingLink::Access;
constexpr unsigned damaged_ping = 2;
constexpr size_t damaged_byte = 40;

PingLink accept(const PingEndpoint& endpoint) {
  return PingLink::accept(endpoint, [](const std::string&) {});
}

// Echoes pings for as long as they come. `tamper` may change one, or return false to withhold it.
void echo(const PingEndpoint& endpoint, bool (*tamper)(std::span<uint8_t>)) {
  PingLink link = accept(endpoint);
  const auto buffer = link.allocate(default_ping_size, Access::local);
  for (unsigned number = 0;; ++number) {
    link.read(buffer, link.receive());
    link.send({});
    const PingMessage sink = link.receive();
    if (number != damaged_ping || tamper(buffer.bytes)) link.write(buffer, sink);
    link.send({});
  }
}

// Sends one ping, after `tamper` has changed its buffers or the offers of them.
void ping(const PingEndpoint& endpoint, void (*tamper)(PingLink::Buffer&, PingLink::Buffer&)) {
  PingLink link = PingLink::connect(endpoint);
  auto source = link.allocate(default_ping_size, Access::peer_reads);
  auto sink = link.allocate(default_ping_size, Access::peer_writes);
  std::ranges::copy(ping_payload(0, default_ping_size), source.bytes.begin());
  tamper(source, sink);
  for (const auto& buffer : {source, sink}) {
    link.send(buffer.offer);
    link.receive();
  }
}

bool flip_a_bit(std::span<uint8_t> payload) {
  payload[damaged_byte] ^= 1;
  return true;
}

void swap_key_bytes(PingLink::Buffer& buffer) {
  buffer.offer.set(PingMessage::key, __builtin_bswap32(buffer.offer[PingMessage::key]) | 1U << 31);
}

void stall(const PingEndpoint& endpoint) {
  PingLink link = accept(endpoint);
  while (true) link.receive();
}

const std::map<std::string, void (*)(const PingEndpoint&)> defects = {
    {"server-damages", [](auto& to) { echo(to, flip_a_bit); }},
    {"server-skips-write", [](auto& to) { echo(to, [](auto) { return false; }); }},
    {"server-stalls", stall},
    {"server-leaves", [](auto& to) { accept(to).receive(); }},
    {"client-damages",
     [](auto& to) { ping(to, [](auto& from, auto&) { flip_a_bit(from.bytes); }); }},
    {"client-bad-read-key",
     [](auto& to) { ping(to, [](auto& from, auto&) { swap_key_bytes(from); }); }},
    {"client-bad-write-key",
     [](auto& to) { ping(to, [](auto&, auto& into) { swap_key_bytes(into); }); }},
    {"client-offers-4-gib",
     [](auto& to) {
       ping(to, [](auto& from, auto&) { from.offer.set(PingMessage::length, 0xffffffff); });
     }},
};

}  // namespace
}  // namespace ibconform

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::chrono::seconds patience(60);
  try {
    ibconform::defects.at(argv[1])({.address = argv[2],
                                    .port = static_cast<unsigned>(std::stoul(argv[3])),
                                    .timeout = patience,
                                    .wait = patience});
  } catch (const std::runtime_error& ending) {
    std::puts(ending.what());
  }
}
