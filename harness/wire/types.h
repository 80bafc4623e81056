// The quantities that records hold. Each is a type of its own, so one cannot pass for another.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ibconform {

using Bytes = std::vector<uint8_t>;
using ByteView = std::span<const uint8_t>;

// Enumerations without names are numbers that take no part in arithmetic.
enum class Lid : uint16_t {};
enum class Guid : uint64_t {};
enum class PKey : uint16_t {};

enum class NodeType : uint8_t { adapter = 1, switch_node = 2, router = 3 };
enum class PortState : uint8_t { down = 1, init = 2, armed = 3, active = 4 };
enum class SmState : uint8_t { inactive = 0, discovering = 1, standby = 2, master = 3 };
enum class Selector : uint8_t { greater = 0, less = 1, exactly = 2, best = 3 };
enum class Mtu : uint8_t { bytes_256 = 1, bytes_512, bytes_1024, bytes_2048, bytes_4096 };

// One bit of PortInfo's width fields.
enum class Width : uint8_t { x1 = 1, x4 = 2, x8 = 4, x12 = 8, x2 = 16 };
// A lane's speed, slowest first. PortInfo spreads these over three fields: see link.h.
enum class Speed : uint8_t { unknown, sdr, ddr, qdr, fdr, edr, hdr, ndr, xdr };

// A rate code. The codes are not in order of speed, so rates compare by gbps().
struct Rate {
  uint8_t code = 0;

  double gbps() const;  // Nominal; 0 for a code that we do not know.
  bool defined() const { return gbps() > 0; }
  bool operator==(const Rate&) const = default;
  std::partial_ordering operator<=>(const Rate& other) const { return gbps() <=> other.gbps(); }
};

struct Gid {
  uint64_t prefix = 0;
  Guid guid{};

  bool multicast() const { return prefix >> 56 == 0xff; }
  auto operator<=>(const Gid&) const = default;
};

// A physical port of a live fabric. All ports of a switch go by the LID of its port 0.
struct PortId {
  Lid lid{};
  uint8_t port = 0;

  auto operator<=>(const PortId&) const = default;
};

// The number behind any of the types above.
template <class T>
constexpr uint64_t raw(T value) {
  if constexpr (std::is_same_v<T, Rate>) {
    return value.code;
  } else {
    return static_cast<uint64_t>(value);
  }
}

constexpr uint64_t link_local_prefix = 0xfe80'0000'0000'0000;
constexpr Lid first_multicast_lid{0xc000};
constexpr Lid permissive_lid{0xffff};
constexpr Lid operator+(Lid lid, unsigned offset) { return static_cast<Lid>(raw(lid) + offset); }

constexpr PKey default_pkey{0xffff};
constexpr uint16_t partition_of(PKey key) { return raw(key) & 0x7fff; }
inline constexpr uint16_t default_partition = partition_of(default_pkey);
constexpr bool is_full_member(PKey key) { return (raw(key) & 0x8000) != 0; }
constexpr bool is_valid(PKey key) { return partition_of(key) != 0; }
constexpr PKey as_full_member(PKey key) { return static_cast<PKey>(raw(key) | 0x8000); }
// Whether ports holding these two keys may talk.
constexpr bool can_talk(PKey a, PKey b) {
  return is_valid(a) && partition_of(a) == partition_of(b) &&
         (is_full_member(a) || is_full_member(b));
}
// Whether ports with these two tables of keys may.
bool any_can_talk(const auto& ours, const auto& theirs) {
  return std::ranges::find_first_of(ours, theirs, can_talk) != ours.end();
}
// As a full or a limited member.
inline bool holds_partition(std::span<const PKey> keys, uint16_t partition) {
  return std::ranges::count(keys, partition, partition_of) > 0;
}

// The link is up, and the SM has not finished with it.
constexpr bool is_short_of_active(PortState state) {
  return state == PortState::init || state == PortState::armed;
}

namespace join_state {
constexpr uint8_t full = 1, non_member = 2, send_only = 4, send_only_full = 8;
}

inline constexpr std::array all_mtus = {Mtu::bytes_256, Mtu::bytes_512, Mtu::bytes_1024,
                                        Mtu::bytes_2048, Mtu::bytes_4096};
unsigned mtu_bytes(Mtu mtu);  // 0 for an undefined code.

// Those that an SA can advertise, and so can be asked about, slowest first. 1600 Gb/s is known, but
// has no capability bit.
std::span<const Rate> all_rates();
std::optional<Rate> rate_of_gbps(double gbps);
// Codes 2 to 10 spend a fifth of their nominal rate on encoding, and some SAs order by what is
// left. Where that order and the nominal one disagree, a check must accept either.
bool order_is_disputed(Rate a, Rate b);

// The IPv4 broadcast group of a partition, with link-local scope.
Gid ipoib_broadcast_gid(PKey key);
bool is_ipoib_broadcast(Gid mgid);
bool is_for_ipoib(Gid mgid);  // Any group of IPv4 or IPv6.
// The Q_Key that IPoIB has unless a site chooses another.
inline constexpr uint32_t usual_ipoib_qkey = 0xb1b;

// For people: "100 Gb/s (code 16)". GUIDs are 0x and 16 lower-case digits.
std::string to_text(Lid lid);
std::string to_text(Guid guid);
std::string to_text(PKey key);
std::string to_text(Gid gid);
std::string to_text(Rate rate);
std::string to_text(Mtu mtu);
std::string to_text(Width width);
std::string to_text(Speed speed);
std::string to_text(Selector selector);
std::string to_text(NodeType type);
std::string to_text(PortState state);
std::string to_text(SmState state);
std::string to_hex(ByteView bytes);

std::optional<Gid> parse_gid(const std::string& text);

}  // namespace ibconform

template <>
struct std::hash<ibconform::PortId> {
  size_t operator()(ibconform::PortId id) const { return raw(id.lid) << 8 | id.port; }
};
