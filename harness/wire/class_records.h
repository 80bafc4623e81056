// The attributes that every management class has.
#pragma once

#include "harness/wire/field.h"

namespace ibconform {

namespace sa_capability {
constexpr uint16_t multicast = bit(9), multipath = bit(10), capability_matching = bit(13);
}
namespace sa_capability2 {
constexpr uint32_t qos = bit(1), multicast_fdb_top = bit(3), alias_guids = bit(5),
                   full_port_info = bit(6), extended_speeds = bit(7),
                   capability2_matching = bit(10), send_only_full_member = bit(12),
                   width_2x = bit(13), hdr = bit(15), ndr = bit(17), extended_speeds2 = bit(19),
                   xdr = bit(20);
}
namespace trap {
constexpr uint16_t port_up = 64, port_down = 65, group_created = 66, group_deleted = 67;
}

struct ClassPortInfo : Record<ClassPortInfo, 72> {
  static constexpr F<uint8_t> base_version{"BaseVersion", 0, 8};
  static constexpr F<uint8_t> class_version{"ClassVersion", 8, 8};
  static constexpr F<Hex<uint16_t>> capability_mask{"CapabilityMask", 16, 16};
  static constexpr F<Hex<uint32_t>> capability_mask2{"CapabilityMask2", 32, 27};
  static constexpr F<uint8_t> resp_time_value{"RespTimeValue", 59, 5};
  static constexpr F<Gid> redirect_gid{"RedirectGID", 64, 128};
  static constexpr F<Lid> redirect_lid{"RedirectLID", 224, 16};
  static constexpr F<PKey> redirect_pkey{"RedirectP_Key", 240, 16};
  static constexpr F<uint32_t> redirect_qp{"RedirectQP", 264, 24};

  static const Layout layout;
};

// SubjectGID is where traps 64 to 67 keep their details.
struct Notice : Record<Notice, 80> {
  static constexpr F<bool> is_generic{"IsGeneric", 0, 1};
  static constexpr F<uint8_t> type{"Type", 1, 7};
  static constexpr F<uint32_t> producer_type{"ProducerType", 8, 24};
  static constexpr F<uint16_t> trap_number{"TrapNumber", 32, 16};
  static constexpr F<Lid> issuer_lid{"IssuerLID", 48, 16};
  static constexpr F<bool> toggle{"Toggle", 64, 1, no_mask, Nature::transient};
  static constexpr F<uint16_t> count{"Count", 65, 15, no_mask, Nature::transient};
  static constexpr F<Gid> subject_gid{"SubjectGID", 128, 128};
  static constexpr F<Gid> issuer_gid{"IssuerGID", 512, 128};

  static const Layout layout;
};

}  // namespace ibconform
