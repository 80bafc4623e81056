// Records that carry one block of a table held by a port or a switch.
#pragma once

#include "harness/wire/field.h"

namespace ibconform {

struct PKeyTableRecord : Record<PKeyTableRecord, 72> {
  static constexpr F<Lid> lid{"LID", 0, 16, bit(0)};
  static constexpr F<uint16_t> block_num{"BlockNum", 16, 16, bit(1)};
  static constexpr F<uint8_t> port_num{"PortNum", 32, 8, bit(2), Nature::hardware};
  static constexpr F<Bytes> pkeys{"P_Keys", 64, 512, no_mask, Reveals::nothing};

  static const Layout layout;
  static constexpr size_t keys_per_block = 32;
  PKey key(size_t index) const {
    return static_cast<PKey>(read_bits(bytes, pkeys.offset + 16 * index, 16));
  }
};

struct GuidInfoRecord : Record<GuidInfoRecord, 72> {
  static constexpr F<Lid> lid{"LID", 0, 16, bit(0)};
  static constexpr F<uint8_t> block_num{"BlockNum", 16, 8, bit(1)};
  static constexpr F<Guid> guid0{"GUID0", 64, 64, bit(4)};
  static constexpr F<Guid> guid1{"GUID1", 128, 64, bit(5)};
  static constexpr F<Guid> guid2{"GUID2", 192, 64, bit(6)};
  static constexpr F<Guid> guid3{"GUID3", 256, 64, bit(7)};
  static constexpr F<Guid> guid4{"GUID4", 320, 64, bit(8)};
  static constexpr F<Guid> guid5{"GUID5", 384, 64, bit(9)};
  static constexpr F<Guid> guid6{"GUID6", 448, 64, bit(10)};
  static constexpr F<Guid> guid7{"GUID7", 512, 64, bit(11)};

  static const Layout layout;
  static constexpr std::array slots = {&guid0, &guid1, &guid2, &guid3,
                                       &guid4, &guid5, &guid6, &guid7};
};

struct LinearForwardingRecord : Record<LinearForwardingRecord, 72> {
  static constexpr F<Lid> lid{"LID", 0, 16, bit(0)};
  static constexpr F<uint16_t> block_num{"BlockNum", 16, 16, bit(1)};
  static constexpr F<Bytes> ports{"Ports", 64, 512, no_mask, Reveals::nothing, Nature::transient};

  static const Layout layout;
  static constexpr size_t lids_per_block = 64;
  static constexpr uint8_t no_route = 255;
  uint8_t port(size_t index) const { return bytes[ports.offset / 8 + index]; }
};

struct MulticastForwardingRecord : Record<MulticastForwardingRecord, 72> {
  static constexpr F<Lid> lid{"LID", 0, 16, bit(0)};
  static constexpr F<uint8_t> position{"Position", 16, 4, bit(1)};
  static constexpr F<uint16_t> block_num{"BlockNum", 23, 9, bit(3)};
  static constexpr F<Bytes> port_masks{"PortMasks",      64, 512, no_mask, Reveals::nothing,
                                       Nature::transient};

  static const Layout layout;
  static constexpr size_t mlids_per_block = 32;
  uint16_t port_mask(size_t index) const {
    return read_bits(bytes, port_masks.offset + 16 * index, 16);
  }
};

struct SlToVlRecord : Record<SlToVlRecord, 16> {
  static constexpr F<Lid> lid{"LID", 0, 16, bit(0)};
  static constexpr F<uint8_t> input_port{"InputPort", 16, 8, bit(1), Nature::hardware};
  static constexpr F<uint8_t> output_port{"OutputPort", 24, 8, bit(2), Nature::hardware};
  static constexpr F<Bytes> vls{"VLs", 64, 64, no_mask, Reveals::nothing};

  static const Layout layout;
  uint8_t vl(size_t sl) const { return read_bits(bytes, vls.offset + 4 * sl, 4); }
};

struct VlArbitrationRecord : Record<VlArbitrationRecord, 72> {
  static constexpr F<Lid> lid{"LID", 0, 16, bit(0)};
  static constexpr F<uint8_t> output_port{"OutputPort", 16, 8, bit(1), Nature::hardware};
  static constexpr F<uint8_t> block_num{"BlockNum", 24, 8, bit(2)};
  static constexpr F<Bytes> entries{"Entries", 64, 512, no_mask, Reveals::nothing};

  static const Layout layout;
};

}  // namespace ibconform
