// Our field tables against rdma-core's, which were written independently.
#include <gtest/gtest.h>
#include <infiniband/mad.h>
#include <infiniband/umad_sa.h>
#include <infiniband/umad_sa_mcm.h>
#include <infiniband/verbs.h>

#include <cstring>
#include <random>

#include "harness/wire/records.h"

namespace ibconform::rdma_core_layout_test {

// Pairs our fields from `first` on with libibmad's from `begin` to `end`, on random records.
void expect_same_fields(const Layout& layout, std::string_view first, int begin, int end,
                        size_t base) {
  std::mt19937 random(1);
  for (int round = 0; round < 16; ++round) {
    Bytes record(256);
    for (uint8_t& byte : record) byte = random();
    auto ours = std::ranges::find(layout.fields, first, &Field::name);
    for (int number = begin; number < end; ++number, ++ours) {
      const Field& field = **ours;
      const auto theirs = static_cast<MAD_FIELDS>(number);
      uint8_t* start = record.data() + base;
      EXPECT_EQ(
          read_bits(record, field.offset, field.width),
          field.width > 32 ? mad_get_field64(start, 0, theirs) : mad_get_field(start, 0, theirs))
          << field.name << " against " << mad_field_name(theirs);
    }
  }
}

TEST(RdmaCore, AgreesOnWhereFieldsAre) {
  expect_same_fields(NodeRecord::layout, "BaseVersion", IB_NODE_FIRST_F, IB_NODE_LAST_F, 4);
  expect_same_fields(PortInfoRecord::layout, "M_Key", IB_PORT_FIRST_F, IB_PORT_LAST_F, 4);
  expect_same_fields(PortInfoRecord::layout, "CapabilityMask2", IB_PORT_CAPMASK2_F,
                     IB_PORT_LINK_SPEED_EXT_LAST_F, 4);
  expect_same_fields(SwitchInfoRecord::layout, "LinearFDBCap", IB_SW_FIRST_F, IB_SW_LAST_F, 4);
  expect_same_fields(GuidInfoRecord::layout, "LID", IB_SA_GIR_LID_F, IB_SA_GIR_GUID7_F + 1, 0);
  expect_same_fields(ServiceRecord::layout, "ServiceP_Key", IB_SA_SR_PKEY_F, IB_SA_SR_LEASE_F + 1,
                     0);
}

TEST(RdmaCore, AgreesOnMembershipRecords) {
  using M = McMemberRecord;
  const M record = M().set(M::sl, 3)
                       .set(M::flow_label, 0xabcde)
                       .set(M::hop_limit, 9)
                       .set(M::scope, 5)
                       .set(M::join_state, 8)
                       .set(M::proxy_join, true);
  umad_sa_mcmember_record theirs{};
  std::memcpy(&theirs, record.bytes.data(), M::size);
  EXPECT_EQ(theirs.sl_flow_hop, umad_sa_mcm_set_sl_flow_hop(3, 0xabcde, 9));
  EXPECT_EQ(theirs.scope_state, umad_sa_mcm_set_scope_state(5, 8));
  EXPECT_EQ(umad_sa_mcm_get_proxy_join(&theirs), 1);
  EXPECT_EQ(M::layout.attribute, UMAD_SA_ATTR_MCMEMBER_REC);
  EXPECT_EQ(M::rate_selector.mask, UMAD_SA_MCM_COMP_MASK_RATE_SEL);
  EXPECT_EQ(M::proxy_join.mask, UMAD_SA_MCM_COMP_MASK_PROXY_JOIN);
}

TEST(RdmaCore, AgreesOnRates) {
  for (const Rate rate : all_rates()) {
    const int mbps = ibv_rate_to_mbps(static_cast<ibv_rate>(rate.code));
    // Theirs is the signalling rate, a few percent above the nominal one; -1 if too new.
    if (mbps > 0) {
      EXPECT_NEAR(mbps / 1000.0 / rate.gbps(), 1.03, 0.04) << to_text(rate);
    }
  }
}

}  // namespace ibconform::rdma_core_layout_test
