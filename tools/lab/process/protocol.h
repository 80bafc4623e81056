// What programs inside a lab say to the lab, over Unix sockets in its folder.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "harness/base/descriptor.h"

namespace ibconform::lab {

constexpr const char* folder_variable = "IBCONFORM_LAB";
constexpr const char* host_variable = "IBCONFORM_LAB_HOST";
constexpr const char* sm_variable = "IBCONFORM_LAB_SM";          // Set only for the lab's own SMs.
constexpr const char* split_variable = "IBCONFORM_LAB_SPLIT";    // Not empty for two devices.
constexpr const char* steady_variable = "IBCONFORM_LAB_STEADY";  // See shim/steady_chance.cpp.
// A device whose name is this and a port GUID in hexadecimal is that port of the lab. None is
// listed.
constexpr char other_host_mark = '@';
constexpr const char* mad_socket = "mad.socket";
constexpr const char* control_socket = "control.socket";

// An answer's value is a result, or a negative errno.
enum class Op : uint32_t {
  describe,      // Port number, host name. Answer: a PortStatus.
  open,          // Port number, host name. Answer: a token for `listen`.
  listen,        // Token. The connection then carries only what the open port receives.
  add_agent,     // An AgentRequest. Answer: the agent's id.
  remove_agent,  // The agent's id.
  send,          // Delay in ms, umad.
  post,          // Like `send`, with no answer.
  loop_back,     // Delay in ms, umad. Comes back as it is, with no answer.
  received,      // umad.
  control,       // Words, each ended by a zero byte. Answer: an exit status and a message.
  answer,
};

struct FrameHeader {
  Op op;
  int32_t value;
  uint32_t size;
};

struct Frame {
  Op op;
  int32_t value = 0;
  std::string payload;
};

struct AgentRequest {
  uint8_t management_class;
  uint8_t class_version;
  bool reassembles;  // Whether the MAD layer does RMPP for it.
  std::array<uint64_t, 2> methods;

  bool takes(unsigned method) const {
    return method < 128 && (methods[method / 64] >> (method % 64) & 1) != 0;
  }
};

constexpr int32_t every_agent = -1;
constexpr size_t max_pkeys = 512;

struct PortStatus {
  uint64_t node_guid, system_guid, port_guid, gid_prefix;
  uint32_t node_type, port_count, number, lid, lmc, sm_lid, sm_sl, state, physical_state;
  uint32_t gigabits, capability_mask, pkey_count, most_pkeys;
  std::array<uint16_t, max_pkeys> pkeys;
};

template <typename Plain>
std::string_view bytes_of(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// These block, and report failure by their result.
Descriptor connect_to(const std::string& folder, const char* socket_name);
Descriptor listen_at(const std::string& folder, const char* socket_name);
bool write_frame(int fd, Op op, int32_t value, std::string_view payload);
std::optional<Frame> read_frame(int fd);
std::optional<Frame> ask(int fd, Op op, int32_t value, std::string_view payload);

}  // namespace ibconform::lab
