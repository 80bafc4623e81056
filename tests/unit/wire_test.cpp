#include <gtest/gtest.h>

#include <random>

#include "harness/wire/link.h"
#include "harness/wire/records.h"
#include "tests/unit/hex.h"

namespace ibconform::wire_test {

static_assert(!std::is_convertible_v<Width, Rate> && !std::is_constructible_v<Rate, Width>);
static_assert(!std::is_convertible_v<Lid, Guid> && !std::is_convertible_v<Mtu, int>);

TEST(Bits, AreCountedFromTheTopOfTheFirstByte) {
  Bytes bytes = from_hex("12 34 56 78");
  EXPECT_EQ(read_bits(bytes, 4, 20), 0x23456U);
  write_bits(bytes, 6, 4, 0xf);
  EXPECT_EQ(bytes, from_hex("13 f4 56 78"));
  EXPECT_THROW(read_bits(bytes, 1, 32), std::out_of_range);
}

TEST(Layouts, WritingAFieldChangesItAndNoOther) {
  std::mt19937 random(1);
  for (const Layout* layout : all_layouts()) {
    Bytes before(layout->size);
    for (uint8_t& byte : before) byte = random();
    Bytes inverse = before;
    for (uint8_t& byte : inverse) byte = ~byte;
    for (const Field* written : layout->fields) {
      Bytes after = before;
      written->store(after, written->value_in(inverse));
      for (const Field* field : layout->fields) {
        EXPECT_TRUE(field->equal_in(after, field == written ? inverse : before))
            << layout->name << ' ' << written->name << ' ' << field->name;
      }
    }
  }
}

TEST(Layouts, MaskBitsFollowTheOrderOfFields) {
  for (const Layout* layout : all_layouts()) {
    uint64_t previous = 0;
    for (const Field* field : layout->fields) {
      if (field->mask == no_mask) continue;
      EXPECT_GT(field->mask, previous) << layout->name << ' ' << field->name;
      previous = field->mask;
    }
  }
}

TEST(Records, APathDecodesFromLiteralBytes) {
  const auto path = PathRecord::from(from_hex(
      "0000000000000000 fe80000000000000 0002c90300a1b2c3 fe80000000000000 0002c90300000001"
      "0102 0003 0abcde40 20 81 8001 0005 84 90 92 02 000000000000"));
  EXPECT_EQ(to_text(path[PathRecord::dgid]), "fe80::2:c903:a1:b2c3");
  EXPECT_EQ(path[PathRecord::dlid], Lid{0x102});
  EXPECT_EQ(path[PathRecord::flow_label], 0xabcdeU);
  EXPECT_EQ(path[PathRecord::hop_limit], 0x40);
  EXPECT_TRUE(path[PathRecord::reversible]);
  EXPECT_EQ(path[PathRecord::sl], 5);
  EXPECT_EQ(path[PathRecord::mtu], Mtu::bytes_2048);
  EXPECT_EQ(path[PathRecord::rate_selector], Selector::exactly);
  EXPECT_EQ(to_text(path[PathRecord::rate]), "100 Gb/s (code 16)");
}

TEST(Records, SecretsAreNeverPartOfText) {
  const auto port = PortInfoRecord().set(PortInfoRecord::mkey, 0x1234);
  EXPECT_EQ(PortInfoRecord::layout.describe(port.bytes, PortInfoRecord::mkey.mask),
            "M_Key=(a key, withheld)");
}

TEST(Rates, OrderBySpeedAndNotByCode) {
  std::vector<int> codes;
  for (const Rate rate : all_rates()) codes.push_back(rate.code);
  EXPECT_EQ(codes, (std::vector{2, 5,  3,  11, 6,  15, 19, 4,  7,  20, 12, 8,
                                9, 16, 13, 10, 14, 17, 18, 21, 22, 23, 24}));
  EXPECT_TRUE(order_is_disputed(Rate{10}, Rate{16}));
  EXPECT_FALSE(order_is_disputed(Rate{7}, Rate{16}));
}

TEST(Rates, ComeFromWidthAndSpeed) {
  EXPECT_EQ(rate_of(Width::x4, fastest(7, 0)), Rate{7});
  EXPECT_EQ(rate_of(Width::x2, fastest(7, 4)), Rate{16});
  EXPECT_EQ(rate_of(Width::x4, fastest(0, 15)), Rate{21});
  EXPECT_EQ(rate_of(Width{3}, Speed::qdr), std::nullopt);
}

TEST(Rates, IncludeThoseOfXdr) {
  EXPECT_EQ(rate_of(Width::x1, Speed::xdr), Rate{17});
  EXPECT_EQ(rate_of(Width::x4, Speed::xdr), Rate{23});
  EXPECT_EQ(rate_of(Width::x8, Speed::xdr), Rate{25});
  EXPECT_EQ(to_text(Rate{25}), "1600 Gb/s (code 25)");
  EXPECT_FALSE(Rate{26}.defined());
}

TEST(Speeds, AreXdrOnlyWhereTheCapabilitySaysSo) {
  using Port = PortInfoRecord;
  Port port = Port().set(Port::link_speed_active, 4);
  port.bytes[4 + 56] = 0b0'01'01'001;  // Active, supported and enabled, as libibmad places them.
  const Port capable =
      Port().set(Port::capability_mask, 0xc000).set(Port::capability_mask2, 0x1800);
  EXPECT_EQ(port[Port::link_speed_ext_enabled2], 1);
  EXPECT_TRUE(supports_xdr(port, capable));
  EXPECT_EQ(active_speed(port, capable), Speed::xdr);
  EXPECT_EQ(active_speed_without_xdr(port, capable), Speed::qdr);
  EXPECT_EQ(active_speed(port, Port(capable).set(Port::capability_mask2, 0x0400)), Speed::qdr);
  EXPECT_EQ(active_speed(port, Port(capable).set(Port::capability_mask, 0x4000)), Speed::qdr);
}

TEST(Gids, NameTheBroadcastGroupOfAPartition) {
  EXPECT_EQ(to_text(ipoib_broadcast_gid(PKey{0x0001})), "ff12:401b:8001::ffff:ffff");
  EXPECT_TRUE(is_ipoib_broadcast(*parse_gid("ff15:401b:ffff::ffff:ffff")));
  EXPECT_FALSE(is_ipoib_broadcast(*parse_gid("ff12:401b:ffff::1")));
}

}  // namespace ibconform::wire_test
