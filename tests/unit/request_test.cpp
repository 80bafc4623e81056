// Requests and replies against literal bytes.
#include <gtest/gtest.h>

#include "harness/sa/reply.h"
#include "tests/unit/hex.h"

namespace ibconform::request_test {

const Gid gid{link_local_prefix, Guid{0x0002'c903'00a1'b2c3}};
const std::string gid_hex = "fe80000000000000 0002c90300a1b2c3";

std::string zeros(size_t bytes) { return std::string(2 * bytes, '0'); }

// `tail` is AttributeOffset, two reserved bytes, the component mask and the record.
void expect_bytes(const AnyQuery& query, const std::string& attribute, const std::string& tail) {
  Bytes expected = from_hex("01030212 00000000 00000000 0a0b0c0d" + attribute + "0000 00000000" +
                            zeros(12) + "1122334455667788" + tail);
  expected.resize(256);
  EXPECT_EQ(to_hex(query.request(Method::get_table).encode(0x0a0b0c0d, 0x1122334455667788)),
            to_hex(expected));
}

TEST(Requests, ForTopologyRecords) {
  expect_bytes(Query<ClassPortInfo>(), "0001", "0009");
  expect_bytes(
      Query<NodeRecord>().where(NodeRecord::lid, Lid{0x102}).where(NodeRecord::port_guid, gid.guid),
      "0011", "000e 0000 0000000000000101 0102" + zeros(22) + "0002c90300a1b2c3");
  expect_bytes(Query<NodeRecord>().where(NodeRecord::lid, Lid{}), "0011",
               "000e 0000 0000000000000001");
  expect_bytes(Query<PortInfoRecord>()
                   .where(PortInfoRecord::port_num, 3)
                   .where(PortInfoRecord::port_state, PortState::active),
               "0012", "0009 0000 0000000000008002 0000 03 00" + zeros(32) + "04");
  expect_bytes(Query<SwitchInfoRecord>().where(SwitchInfoRecord::lid, Lid{0x102}), "0014",
               "0003 0000 0000000000000001 0102");
  expect_bytes(Query<SmInfoRecord>().where(SmInfoRecord::state, SmState::master), "0018",
               "0004 0000 0000000000000040" + zeros(24) + "03");
  expect_bytes(
      Query<LinkRecord>().where(LinkRecord::to_lid, Lid{0x102}).where(LinkRecord::to_port, 7),
      "0020", "0001 0000 000000000000000c 0000 00 07 0102");
}

TEST(Requests, ForTableBlocks) {
  expect_bytes(Query<SlToVlRecord>().where(SlToVlRecord::output_port, 9), "0013",
               "0002 0000 0000000000000004 0000 00 09");
  expect_bytes(Query<LinearForwardingRecord>().where(LinearForwardingRecord::block_num, 0x102),
               "0015", "0009 0000 0000000000000002 0000 0102");
  expect_bytes(Query<MulticastForwardingRecord>()
                   .where(MulticastForwardingRecord::position, 2)
                   .where(MulticastForwardingRecord::block_num, 0x101),
               "0017", "0009 0000 000000000000000a 0000 2101");
  expect_bytes(Query<GuidInfoRecord>().where(GuidInfoRecord::guid1, gid.guid), "0030",
               "0009 0000 0000000000000020" + zeros(16) + "0002c90300a1b2c3");
  expect_bytes(Query<PKeyTableRecord>()
                   .where(PKeyTableRecord::block_num, 1)
                   .where(PKeyTableRecord::port_num, 2),
               "0033", "0009 0000 0000000000000006 0000 0001 02");
  expect_bytes(Query<VlArbitrationRecord>().where(VlArbitrationRecord::block_num, 3), "0036",
               "0009 0000 0000000000000004 0000 00 03");
}

TEST(Requests, ForPathsAndRegistrations) {
  using M = McMemberRecord;
  expect_bytes(Query<PathRecord>()
                   .where(PathRecord::service_id, 5)
                   .where(PathRecord::dgid, gid)
                   .where(PathRecord::rate_selector, Selector::less)
                   .where(PathRecord::rate, Rate{16}),
               "0035", "0008 0000 00000000000c0007 0000000000000005" + gid_hex + zeros(31) + "50");
  // The join that the kernel's IPoIB driver sends.
  expect_bytes(Query<M>()
                   .where(M::mgid, ipoib_broadcast_gid(default_pkey))
                   .where(M::port_gid, gid)
                   .where(M::pkey, default_pkey)
                   .where(M::join_state, join_state::full),
               "0038",
               "0007 0000 0000000000010083 ff12401bffff0000 00000000ffffffff" + gid_hex + zeros(8) +
                   "ffff 0000 00000000 01");
  expect_bytes(
      Query<ServiceRecord>().where(ServiceRecord::name, "ab").where(ServiceRecord::data64_1, 0x102),
      "0031", "0016 0000 0000001000000040" + zeros(48) + "6162" + zeros(118) + "0000000000000102");
  expect_bytes(Query<InformInfo>()
                   .where(InformInfo::lid_range_begin, permissive_lid)
                   .where(InformInfo::subscribe, 1)
                   .where(InformInfo::trap_number, 66)
                   .where(InformInfo::qpn, 1)
                   .where(InformInfo::resp_time_value, 18)
                   .where(InformInfo::producer_type, 4),
               "0003",
               "0005 0000 0000000000000000" + zeros(16) +
                   "ffff 0000 0000 00 01 0000 0042 00000112 00000004");
  expect_bytes(Query<InformInfoRecord>()
                   .where(InformInfoRecord::subscriber_gid, gid)
                   .where(InformInfoRecord::trap_number, 67),
               "00f3", "0008 0000 0000000000000401" + gid_hex + zeros(34) + "0043");
}

TEST(Requests, GetMultiHasItsTrueLengthAndTheRmppFlag) {
  const std::array gids = {gid};
  EXPECT_EQ(to_hex(multipath_request({}, gids, gids).encode(1, 0)),
            to_hex(from_hex("01030214 00000000 00000000 00000001 003a 0000 00000000 00000100" +
                            zeros(16) + "0007 0000 0000000000180000" + zeros(15) + "01 01" +
                            zeros(7) + gid_hex + gid_hex)));
}

class Replies : public ::testing::Test {
 protected:
  AnyReply decode(const std::string& method, const std::string& attribute, const std::string& flags,
                  const std::string& key_and_offset, const std::string& payload) {
    const Bytes mad = from_hex("010302" + method + zeros(12) + attribute + zeros(6) + "0101" +
                               flags + zeros(9) + key_and_offset + zeros(10) + payload);
    return decode_reply(Query<LinkRecord>().request(Method::get_table), mad, defects);
  }
  std::optional<ReplyDefect::Kind> fatal(const std::string& method, const std::string& attribute,
                                         const std::string& flags, const std::string& offset,
                                         const std::string& payload) {
    try {
      decode(method, attribute, flags, zeros(8) + offset, payload);
      return std::nullopt;
    } catch (const MalformedReply& error) {
      return error.defect.kind;
    }
  }

  const std::string two_links = "0001 01 05 0102 0000  0102 05 01 0001 0000";
  std::vector<ReplyDefect> defects;
};

TEST_F(Replies, ATableIsSplitAtItsOffset) {
  const Reply<LinkRecord> reply(decode("92", "0020", "07", zeros(8) + "0001", two_links));
  ASSERT_EQ(reply.records().size(), 2U);
  EXPECT_EQ(reply.records()[1][LinkRecord::from_lid], Lid{0x102});
  EXPECT_TRUE(defects.empty());
  EXPECT_TRUE(decode("92", "0020", "07", zeros(8) + "0000", "").table.empty());
}

TEST_F(Replies, WhatCannotBeReadIsThrown) {
  using Kind = ReplyDefect::Kind;
  EXPECT_EQ(fatal("81", "0020", "07", "0001", two_links), Kind::method);
  EXPECT_EQ(fatal("92", "0011", "07", "0001", two_links), Kind::attribute);
  EXPECT_EQ(fatal("92", "0020", "07", "0000", two_links), Kind::attribute_offset);
  EXPECT_EQ(fatal("92", "0020", "07", "0003", two_links), Kind::attribute_offset);
  EXPECT_EQ(fatal("92", "0020", "07", "0001", two_links + "00"), Kind::length);
  EXPECT_EQ(fatal("92", "0020", "00", "0001", two_links), Kind::length);
}

TEST_F(Replies, AnEchoedKeyIsNotedAndNotKept) {
  const AnyReply reply = decode("92", "0020", "07", "1122334455667788 0001", two_links);
  ASSERT_EQ(defects.size(), 1U);
  EXPECT_EQ(defects[0].kind, ReplyDefect::Kind::sm_key);
  EXPECT_EQ(reply.header[SaHeader::sm_key], 0U);
}

}  // namespace ibconform::request_test
