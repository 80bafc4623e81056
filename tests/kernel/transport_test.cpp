// What libibumad and the kernel promise an SA client. The same program runs on the lab's shim
// against OpenSM, and on the real ib_umad against OpenSM's recorded answers.
#include <endian.h>
#include <gtest/gtest.h>
#include <infiniband/umad.h>

#include <cstring>

#include "harness/sa/request.h"
#include "harness/transport/mad_port.h"

namespace ibconform {
namespace {

constexpr int patience = 60'000;  // Milliseconds, for what must come.
constexpr int moment = 200;       // For what must not.
constexpr size_t segment_data = mad_size - SaHeader::size;
constexpr size_t sa_header_size = 20;
constexpr uint64_t wrong_key = 0xbad;  // OpenSM ignores a request that bears it.
constexpr Lid unused_lid{0xbfff};
constexpr Gid new_group{0xff12'7e57'0000'0000, Guid{0x7e57}};

// One TID is never used twice: the kernel takes a second RMPP reply with it for a repeat.
Bytes encode(const Request& request, uint64_t key = 0) {
  static uint32_t last_tid = 0;
  return request.encode(++last_tid, key);
}

Bytes get_class_port_info(uint64_t key = 0) {
  return encode(Query<ClassPortInfo>().request(Method::get), key);
}
Bytes all_nodes() { return encode(Query<NodeRecord>().request(Method::get_table)); }
Bytes nodes_at(Lid lid) {
  return encode(Query<NodeRecord>().where(NodeRecord::lid, lid).request(Method::get_table));
}

struct Received {
  int result;  // The agent, or a negative errno.
  int length;
  int status;
  bool has_grh;
  Bytes mad;

  SaHeader header() const { return SaHeader::from(mad); }
};

// libibumad with nothing in between.
class UmadFile {
 public:
  explicit UmadFile(const LocalPort& local)
      : local_(local), port_(umad_open_port(local.device.c_str(), static_cast<int>(local.number))) {
    EXPECT_EQ(add_agent(0), 0);
  }
  ~UmadFile() { umad_close_port(port_); }

  // Later requests go through the new agent. Returns an errno.
  int add_agent(uint64_t methods, uint8_t rmpp_version = 1) {
    umad_reg_attr claim{.mgmt_class = sa_class,
                        .mgmt_class_version = sa_class_version,
                        .method_mask = {methods},
                        .rmpp_version = rmpp_version};
    return umad_register2(port_, &claim, &agent_);
  }
  int remove_agent() const { return umad_unregister(port_, agent()); }
  int agent() const { return static_cast<int>(agent_); }

  // Returns an errno. Soft-RoCE insists on a GRH, so every request has one.
  int send(ByteView mad, int timeout = patience, int retries = 0) const {
    Bytes umad(umad_size() + std::max(mad.size(), mad_size));
    std::memcpy(umad_get_mad(umad.data()), mad.data(), mad.size());
    umad_set_addr(umad.data(), static_cast<int>(raw(local_.sm_lid)), 1, local_.sm_sl,
                  static_cast<int>(0x8001'0000));
    ib_mad_addr_t& address = *umad_get_mad_addr(umad.data());
    address.grh_present = 1;
    address.hop_limit = 64;
    address.ib_gid.global = {htobe64(local_.gid.prefix), htobe64(0x0200'0000'0000'0002)};
    const int result =
        umad_send(port_, agent(), umad.data(), static_cast<int>(mad.size()), timeout, retries);
    const int error = errno;
    if (result == 0) return 0;
    EXPECT_EQ(result, -EIO);
    return error;
  }

  Received receive(int wait = patience, int capacity = 1 << 20) const {
    Bytes umad(umad_size() + capacity);
    int length = capacity;
    const int result = umad_recv(port_, umad.data(), &length, wait);
    const ByteView mad = ByteView(umad).subspan(umad_size(), std::clamp(length, 0, capacity));
    return {result, length, umad_status(umad.data()),
            umad_get_mad_addr(umad.data())->grh_present != 0, Bytes(mad.begin(), mad.end())};
  }

  Received ask(ByteView mad) const {
    EXPECT_EQ(send(mad), 0);
    return receive();
  }

 private:
  LocalPort local_;
  int port_;
  uint32_t agent_ = 0;
};

class Transport : public testing::Test {
 protected:
  std::unique_ptr<MadPort> port_ = open_port({});
  const LocalPort& local_ = port_->local();
  UmadFile umad_{local_};

  Arrival next_arrival() { return port_->receive(Milliseconds(patience)).value(); }
  void send(const Request& request) { port_->send(encode(request), Milliseconds(patience)); }
};

TEST_F(Transport, AReplyWithoutRmppIsOneWholeMad) {
  const Received reply = umad_.ask(get_class_port_info());
  EXPECT_EQ(reply.result, umad_.agent());
  EXPECT_EQ(reply.status, 0);
  EXPECT_EQ(reply.length, 256);
  EXPECT_EQ(reply.header()[SaHeader::method], Method::get_response);
  EXPECT_FALSE(reply.header().uses_rmpp());
  EXPECT_TRUE(reply.has_grh);
}

TEST_F(Transport, AnEmptyTableIsAHeader) {
  const Received reply = umad_.ask(nodes_at(unused_lid));
  EXPECT_EQ(reply.length, 56);
  EXPECT_EQ(reply.header()[SaHeader::rmpp_flags], 0x07);
  EXPECT_EQ(reply.header()[SaHeader::rmpp_length], 20U);
}

TEST_F(Transport, ATableOfOneSegmentIsNotPadded) {
  const Received reply = umad_.ask(nodes_at(local_.lid));
  EXPECT_EQ(reply.length, 168);
  EXPECT_EQ(reply.header()[SaHeader::rmpp_flags], 0x07);
  EXPECT_EQ(reply.header()[SaHeader::rmpp_length], 132U);
}

TEST_F(Transport, ALongTableHasTheHeaderOfItsFirstSegment) {
  const Received reply = umad_.ask(all_nodes());
  ASSERT_GT(reply.length, 512);
  const size_t data = reply.length - SaHeader::size;
  const size_t segments = (data + segment_data - 1) / segment_data;
  EXPECT_EQ(data % NodeRecord::layout.stride(), 0U);
  EXPECT_EQ(reply.header()[SaHeader::rmpp_flags], 0x03);
  EXPECT_EQ(reply.header()[SaHeader::rmpp_segment], 1U);
  EXPECT_EQ(reply.header()[SaHeader::rmpp_length], data + segments * sa_header_size);
}

TEST_F(Transport, AMessageThatDoesNotFitStaysQueued) {
  ASSERT_EQ(umad_.send(all_nodes()), 0);
  const Received start = umad_.receive(patience, 256);
  ASSERT_EQ(start.result, -ENOSPC);
  EXPECT_EQ(umad_.receive(0, start.length - 1).result, -ENOSPC);

  const Received whole = umad_.receive(0, start.length);
  ASSERT_EQ(whole.result, umad_.agent());
  EXPECT_EQ(whole.length, start.length);
  EXPECT_EQ(to_hex(start.mad), to_hex(ByteView(whole.mad).first(256)));
}

TEST_F(Transport, RoomForLessThanAMadIsInvalid) {
  ASSERT_EQ(umad_.send(get_class_port_info()), 0);
  EXPECT_EQ(umad_.receive(patience, 100).result, -EINVAL);
  EXPECT_EQ(umad_.receive(0).length, 256);
}

TEST_F(Transport, AnAgentWithoutRmppGetsTheFirstSegmentOnly) {
  ASSERT_EQ(umad_.add_agent(0, 0), 0);
  const Received reply = umad_.ask(all_nodes());
  EXPECT_EQ(reply.status, 0);
  EXPECT_EQ(reply.length, 256);
}

TEST_F(Transport, AnEmptyQueueSaysSo) {
  EXPECT_EQ(umad_.receive(0).result, -EAGAIN);
  EXPECT_EQ(umad_.receive(1).result, -ETIMEDOUT);
}

TEST_F(Transport, TheUpperHalfOfATidIsTheKernels) {
  Bytes request = get_class_port_info();
  SaHeader::tid_high.write(request, 0xdeadbeef);
  const SaHeader reply = umad_.ask(request).header();
  EXPECT_EQ(reply[SaHeader::tid], SaHeader::tid.read(request));
  EXPECT_NE(reply[SaHeader::tid_high], 0xdeadbeef);
}

TEST_F(Transport, ATimeoutComesBackAsTheRequestsHeader) {
  const Bytes request = get_class_port_info(wrong_key);
  ASSERT_EQ(umad_.send(request, moment, 1), 0);
  const Received notice = umad_.receive();
  EXPECT_EQ(notice.result, umad_.agent());
  EXPECT_EQ(notice.status, ETIMEDOUT);
  EXPECT_EQ(notice.length, 24);
  EXPECT_EQ(notice.header()[SaHeader::method], Method::get);
  EXPECT_EQ(notice.header()[SaHeader::status], Status::ok);
  EXPECT_EQ(notice.header()[SaHeader::tid], SaHeader::tid.read(request));
  EXPECT_EQ(umad_.receive(moment).result, -ETIMEDOUT);
}

TEST_F(Transport, TheReplyToARequestWithoutATimeoutIsDiscarded) {
  ASSERT_EQ(umad_.send(get_class_port_info(), 0), 0);
  const Bytes second = get_class_port_info();
  EXPECT_EQ(umad_.ask(second).header()[SaHeader::tid], SaHeader::tid.read(second));
  EXPECT_EQ(umad_.receive(moment).result, -ETIMEDOUT);
}

TEST_F(Transport, APendingTidCannotBeUsedAgain) {
  const Bytes pending = get_class_port_info(wrong_key);
  ASSERT_EQ(umad_.send(pending), 0);
  Bytes other = all_nodes();
  SaHeader::tid.write(other, SaHeader::tid.read(pending));
  EXPECT_EQ(umad_.send(other), EINVAL);
}

TEST_F(Transport, UnregisteringEndsARequestWithoutAWord) {
  ASSERT_EQ(umad_.send(get_class_port_info(wrong_key), 10 * moment), 0);
  ASSERT_EQ(umad_.remove_agent(), 0);
  EXPECT_EQ(umad_.receive(11 * moment).result, -ETIMEDOUT);
}

TEST_F(Transport, ARequestNeedsNoMoreThanItsHeader) {
  const Bytes request = get_class_port_info();
  EXPECT_EQ(umad_.send(ByteView(request).first(55)), EINVAL);
  EXPECT_EQ(umad_.ask(ByteView(request).first(56)).header()[SaHeader::method],
            Method::get_response);
}

TEST_F(Transport, ALongRequestNeedsTheActiveFlag) {
  Bytes request = get_class_port_info();
  request.resize(300);
  EXPECT_EQ(umad_.send(request), EINVAL);
}

TEST_F(Transport, GetMultiTakesSeveralSegments) {
  const std::vector<Gid> ends(12, local_.gid);
  const auto query = Query<MultiPathRecord>().where(MultiPathRecord::numb_path, 1);
  const Bytes request = encode(multipath_request(query, {&local_.gid, 1}, ends));
  ASSERT_GT(request.size(), mad_size);
  const Received reply = umad_.ask(request);
  EXPECT_EQ(reply.status, 0);
  EXPECT_EQ(reply.header()[SaHeader::method], Method::get_multi_response);
}

TEST_F(Transport, AMethodHasOneOwnerAtATime) {
  ASSERT_EQ(umad_.add_agent(bit(raw(Method::report))), 0);
  EXPECT_EQ(UmadFile(local_).add_agent(bit(raw(Method::report))), EINVAL);
  EXPECT_FALSE(port_->listen_for_reports());
  ASSERT_EQ(umad_.remove_agent(), 0);
  EXPECT_TRUE(port_->listen_for_reports());
}

TEST_F(Transport, ThePortGrowsItsBufferForALongTable) {
  const Received whole = umad_.ask(all_nodes());
  send(Query<NodeRecord>().request(Method::get_table));
  const Arrival arrival = next_arrival();
  ASSERT_EQ(arrival.kind, Arrival::Kind::reply);
  EXPECT_EQ(to_hex(ByteView(arrival.mad).subspan(SaHeader::size)),
            to_hex(ByteView(whole.mad).subspan(SaHeader::size)));
}

TEST_F(Transport, ThePortTellsATimeoutFromAReply) {
  const Bytes request = get_class_port_info(wrong_key);
  port_->send(request, Milliseconds(moment));
  const Arrival arrival = next_arrival();
  EXPECT_EQ(arrival.kind, Arrival::Kind::timeout);
  EXPECT_EQ(SaHeader::tid.read(arrival.mad), SaHeader::tid.read(request));
}

TEST_F(Transport, ThePortReceivesReports) {
  using Member = McMemberRecord;
  auto subscription = Query<InformInfo>()
                          .where(InformInfo::lid_range_begin, permissive_lid)
                          .where(InformInfo::is_generic, 1)
                          .where(InformInfo::subscribe, 1)
                          .where(InformInfo::type, InformInfo::any)
                          .where(InformInfo::trap_number, trap::group_created)
                          .where(InformInfo::qpn, 1)
                          .where(InformInfo::resp_time_value, 20)
                          .where(InformInfo::producer_type, InformInfo::any_producer);
  const auto membership =
      Query<Member>()
          .where(Member::mgid, new_group)
          .where(Member::port_gid, local_.gid)
          .where(Member::join_state, join_state::full)
          .where(Member::qkey, 0x7e57)
          .where(Member::pkey, *std::ranges::find_if(local_.pkeys, is_full_member))
          .where(Member::sl, 0)
          .where(Member::flow_label, 0)
          .where(Member::tclass, 0);
  ASSERT_TRUE(port_->listen_for_reports());
  send(subscription.request(Method::set));
  ASSERT_EQ(SaHeader::status.read(next_arrival().mad), Status::ok);

  send(membership.request(Method::set));
  Arrival report = next_arrival();
  Arrival reply = next_arrival();
  if (reply.kind == Arrival::Kind::report) std::swap(report, reply);
  EXPECT_EQ(SaHeader::status.read(reply.mad), Status::ok);
  ASSERT_EQ(report.kind, Arrival::Kind::report);
  EXPECT_EQ(Notice::from(ByteView(report.mad).subspan(SaHeader::size))[Notice::subject_gid],
            new_group);

  send(subscription.where(InformInfo::subscribe, 0).request(Method::set));
  send(membership.request(Method::remove));
  for (int undone = 0; undone < 2;) undone += next_arrival().kind == Arrival::Kind::reply ? 1 : 0;
}

}  // namespace
}  // namespace ibconform
