// What crosses the wire in rping's protocol.
#pragma once

#include "harness/wire/field.h"

namespace ibconform {

// The client sends one to offer a buffer. The server's go-ahead has this size and no meaning.
struct PingMessage : Record<PingMessage, 16> {
  static constexpr F<Hex<uint64_t>> address{"Address", 0, 64};
  static constexpr F<Hex<uint32_t>> key{"R_Key", 64, 32};
  static constexpr F<uint32_t> length{"Length", 96, 32};
};

constexpr unsigned default_ping_port = 7174;
constexpr unsigned default_ping_size = 64;
constexpr unsigned max_ping_size = 65535;

// The payload of ping `number`, counted from 0. Its last byte is its only NUL, because rping's
// server echoes it as a C string.
Bytes ping_payload(unsigned number, size_t size);

}  // namespace ibconform
