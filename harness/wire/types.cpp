#include "harness/wire/types.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>

#include "harness/wire/field.h"

namespace ibconform {
namespace {

constexpr std::array<double, 26> gbps_by_code = {0,   0,   2.5, 10,  30,  5,   20,   40,  60,
                                                 80,  120, 14,  56,  112, 168, 25,   100, 200,
                                                 300, 28,  50,  400, 600, 800, 1200, 1600};
constexpr uint8_t last_advertised_code = 24;

double payload_gbps(Rate rate) { return rate.code <= 10 ? rate.gbps() * 0.8 : rate.gbps(); }

std::string name_or_code(uint64_t code, std::initializer_list<std::string_view> names) {
  if (code < names.size() && !names.begin()[code].empty()) return std::string(names.begin()[code]);
  return fmt::format("code {}", code);
}

constexpr uint64_t ipoib_broadcast_prefix = 0xff12'401b'0000'0000;
constexpr Guid ipoib_broadcast_group{0xffff'ffff};

}  // namespace

double Rate::gbps() const { return code < gbps_by_code.size() ? gbps_by_code[code] : 0; }

unsigned mtu_bytes(Mtu mtu) {
  return mtu >= Mtu::bytes_256 && mtu <= Mtu::bytes_4096 ? 128U << raw(mtu) : 0;
}

std::span<const Rate> all_rates() {
  static const std::vector<Rate> rates = [] {
    std::vector<Rate> known;
    for (uint8_t code = 2; code <= last_advertised_code; ++code) known.push_back({code});
    std::sort(known.begin(), known.end());
    return known;
  }();
  return rates;
}

std::optional<Rate> rate_of_gbps(double gbps) {
  for (Rate rate{2}; rate.defined(); ++rate.code) {
    if (rate.gbps() == gbps) return rate;
  }
  return std::nullopt;
}

bool order_is_disputed(Rate a, Rate b) {
  return (a <=> b) != (payload_gbps(a) <=> payload_gbps(b));
}

Gid ipoib_broadcast_gid(PKey key) {
  return {ipoib_broadcast_prefix | raw(as_full_member(key)) << 16, ipoib_broadcast_group};
}

bool is_ipoib_broadcast(Gid mgid) {
  constexpr uint64_t without_scope_and_key = 0xfff0'ffff'0000'ffff;
  return ((mgid.prefix ^ ipoib_broadcast_prefix) & without_scope_and_key) == 0 &&
         mgid.guid == ipoib_broadcast_group;
}

bool is_for_ipoib(Gid mgid) {
  const uint16_t signature = mgid.prefix >> 32;
  return signature == 0x401b || signature == 0x601b;
}

std::string to_text(Lid lid) {
  return lid < first_multicast_lid ? std::to_string(raw(lid)) : fmt::format("{:#06x}", raw(lid));
}

std::string to_text(Guid guid) { return fmt::format("{:#018x}", raw(guid)); }
std::string to_text(PKey key) { return fmt::format("{:#06x}", raw(key)); }

std::string to_text(Gid gid) {
  std::array<uint8_t, 16> bytes{};
  write_bits(bytes, 0, 64, gid.prefix);
  write_bits(bytes, 64, 64, raw(gid.guid));
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(AF_INET6, bytes.data(), text.data(), text.size());
}

std::optional<Gid> parse_gid(const std::string& text) {
  std::array<uint8_t, 16> bytes{};
  if (inet_pton(AF_INET6, text.c_str(), bytes.data()) != 1) return std::nullopt;
  return Gid{read_bits(bytes, 0, 64), Guid{read_bits(bytes, 64, 64)}};
}

std::string to_text(Rate rate) {
  if (!rate.defined()) return fmt::format("rate code {}", rate.code);
  return fmt::format("{} Gb/s (code {})", rate.gbps(), rate.code);
}

std::string to_text(Mtu mtu) {
  if (mtu_bytes(mtu) == 0) return fmt::format("MTU code {}", raw(mtu));
  return fmt::format("{} bytes (code {})", mtu_bytes(mtu), raw(mtu));
}

std::string to_text(Speed speed) {
  return name_or_code(raw(speed),
                      {"unknown", "SDR", "DDR", "QDR", "FDR", "EDR", "HDR", "NDR", "XDR"});
}

std::string to_text(Selector selector) {
  return name_or_code(raw(selector), {"greater", "less", "exactly", "best"});
}

std::string to_text(NodeType type) {
  return name_or_code(raw(type), {"", "adapter", "switch", "router"});
}

std::string to_text(PortState state) {
  return name_or_code(raw(state), {"", "Down", "Init", "Armed", "Active"});
}

std::string to_text(SmState state) {
  return name_or_code(raw(state), {"inactive", "discovering", "standby", "master"});
}

std::string to_hex(ByteView bytes) {
  std::string text;
  for (const uint8_t byte : bytes) {
    text += "0123456789abcdef"[byte >> 4];
    text += "0123456789abcdef"[byte & 15];
  }
  return text;
}

}  // namespace ibconform
