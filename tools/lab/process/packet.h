// A MAD behind its umad header. Offsets come from rdma-core, never from the product's own tables,
// so that a mistake in those cannot cancel out in the lab.
#pragma once

#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sa.h>
#include <infiniband/umad_sm.h>
#include <infiniband/umad_types.h>

#include <cstddef>
#include <string>

namespace ibconform::lab {

constexpr size_t envelope_size = sizeof(ib_user_mad);
constexpr size_t mad_size = 256;
inline constexpr uint16_t permissive_lid = 0xffff;
constexpr size_t sa_header_size = offsetof(umad_sa_packet, data);
// In the TID of each request that a simulated host makes by itself. No program's has it.
constexpr uint64_t driver_mark = uint64_t{1} << 63;

// Holds at least the envelope and a MAD header.
struct Packet {
  std::string bytes;

  ib_user_mad& envelope() { return *reinterpret_cast<ib_user_mad*>(bytes.data()); }
  ib_mad_addr_t& address() { return envelope().addr; }
  char* mad() { return bytes.data() + envelope_size; }
  size_t length() const { return bytes.size() - envelope_size; }
  void resize(size_t length) { bytes.resize(envelope_size + length); }

  umad_hdr& header() { return *reinterpret_cast<umad_hdr*>(mad()); }
  umad_smp& smp() { return *reinterpret_cast<umad_smp*>(mad()); }
  umad_sa_packet& sa() { return *reinterpret_cast<umad_sa_packet*>(mad()); }

  uint16_t attribute() { return be16toh(header().attr_id); }
  uint32_t modifier() { return be32toh(header().attr_mod); }
  bool is_directed() { return header().mgmt_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE; }
  bool is_smp() { return is_directed() || header().mgmt_class == UMAD_CLASS_SUBN_LID_ROUTED; }
  bool is_sa() { return header().mgmt_class == UMAD_CLASS_SUBN_ADM; }
  bool belongs_to_driver() { return is_sa() && (be64toh(header().tid) & driver_mark) != 0; }
  bool is_set() { return header().method == UMAD_METHOD_SET; }
  bool is_response() {
    return (header().method & UMAD_METHOD_RESP_MASK) != 0 ||
           header().method == UMAD_METHOD_TRAP_REPRESS;
  }
  // The top bit of a directed SMP's status is its direction.
  void set_status(uint16_t status) {
    header().status = htobe16(is_directed() ? status | UMAD_SMP_DIRECTION : status);
  }
};

}  // namespace ibconform::lab
