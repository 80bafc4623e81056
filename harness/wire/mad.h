// The header of an SA management datagram (MAD), and its codes.
#pragma once

#include "harness/wire/field.h"

namespace ibconform {

enum class Method : uint8_t {
  get = 0x01,
  set = 0x02,
  report = 0x06,
  get_table = 0x12,
  get_trace_table = 0x13,
  get_multi = 0x14,
  remove = 0x15,  // Delete
  get_response = 0x81,
  report_response = 0x86,
  get_table_response = 0x92,
  get_multi_response = 0x94,
  remove_response = 0x95,
};

enum class Status : uint16_t {
  ok = 0,
  busy = 0x0001,
  unsupported_method = 0x0008,
  unsupported = 0x000c,  // This method with this attribute.
  no_resources = 0x0100,
  invalid = 0x0200,
  no_records = 0x0300,
  too_many = 0x0400,
  invalid_gid = 0x0500,
  insufficient_components = 0x0600,
  denied = 0x0700,
};

std::string to_text(Method method);
std::string to_text(Status status);

constexpr bool is_response(Method method) { return (raw(method) & 0x80) != 0; }
constexpr Method response_to(Method method) {
  return method == Method::set ? Method::get_response : static_cast<Method>(raw(method) | 0x80);
}

constexpr uint8_t sa_class = 0x03;
constexpr uint8_t sa_class_version = 2;
constexpr size_t mad_size = 256;
constexpr size_t common_header_size = 24;
constexpr uint8_t rmpp_active = 0x01;

// The common header, the RMPP header and the SA's own. Records follow it.
struct SaHeader : Record<SaHeader, 56> {
  static constexpr F<uint8_t> base_version{"BaseVersion", 0, 8};
  static constexpr F<uint8_t> management_class{"MgmtClass", 8, 8};
  static constexpr F<uint8_t> class_version{"ClassVersion", 16, 8};
  static constexpr F<Method> method{"Method", 24, 8};
  static constexpr F<Status> status{"Status", 32, 16};
  // The kernel owns the upper half of a request's transaction id.
  static constexpr F<uint32_t> tid_high{"TIDHigh", 64, 32};
  static constexpr F<uint32_t> tid{"TID", 96, 32};
  static constexpr F<Hex<uint16_t>> attribute{"AttributeID", 128, 16};
  static constexpr F<Hex<uint32_t>> modifier{"AttributeModifier", 160, 32};
  static constexpr F<uint8_t> rmpp_version{"RMPPVersion", 192, 8};
  static constexpr F<uint8_t> rmpp_type{"RMPPType", 200, 8};
  static constexpr F<Hex<uint8_t>> rmpp_flags{"RMPPFlags", 213, 3};
  static constexpr F<uint32_t> rmpp_segment{"SegmentNumber", 224, 32};
  static constexpr F<uint32_t> rmpp_length{"PayloadLength", 256, 32};
  static constexpr F<Hex<uint64_t>> sm_key{"SM_Key", 288, 64, no_mask, Nature::secret};
  // The distance between records, in units of 8 bytes.
  static constexpr F<uint16_t> attribute_offset{"AttributeOffset", 352, 16};
  static constexpr F<Hex<uint64_t>> component_mask{"ComponentMask", 384, 64};

  bool uses_rmpp() const { return ((*this)[rmpp_flags] & rmpp_active) != 0; }
};

constexpr bool is_busy(Status status) { return (raw(status) & raw(Status::busy)) != 0; }

}  // namespace ibconform
