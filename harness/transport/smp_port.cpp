#include "harness/transport/smp_port.h"

#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sm.h>
#include <infiniband/umad_types.h>

#include <algorithm>
#include <cerrno>

#include "harness/base/interrupt.h"
#include "harness/transport/port_choice.h"
#include "harness/transport/umad_descriptor.h"

namespace ibconform {
namespace {

// As ibnetdiscover has them.
constexpr int timeout_ms = 1000;
constexpr int retries = 3;
// A request can end with no event at all.
constexpr Milliseconds longest_wait{timeout_ms * (retries + 2)};

class UmadSmpPort : public SmpPort {
 public:
  UmadSmpPort(LocalPort local, uint64_t m_key)
      : local_(std::move(local)),
        m_key_(m_key),
        descriptor_(local_),
        directed_agent_(add_agent(UMAD_CLASS_SUBN_DIRECTED_ROUTE)),
        routed_agent_(add_agent(UMAD_CLASS_SUBN_LID_ROUTED)),
        buffer_(umad_size() + sizeof(umad_smp)) {}

  const LocalPort& local() const override { return local_; }

  std::optional<Bytes> get(const Address& to, SmpAttribute attribute, uint32_t modifier) override {
    send(to, attribute, modifier);
    if (!await_answer()) return std::nullopt;
    const umad_smp& answer = smp();
    if (answer.method != UMAD_METHOD_GET_RESP || be16toh(answer.attr_id) != raw(attribute) ||
        (be16toh(answer.status) & ~UMAD_SMP_DIRECTION) != 0) {
      return std::nullopt;
    }
    return Bytes(std::begin(answer.data), std::end(answer.data));
  }

 private:
  int add_agent(uint8_t management_class) const {
    if (const auto agent = descriptor_.add_agent(management_class)) return static_cast<int>(*agent);
    if (errno != EPROTONOSUPPORT) throw descriptor_.failure("register for SMPs", errno);
    throw CouldNotTest("port " + local_.name() +
                       " takes no SMPs: a virtual function cannot send them, and a multi-plane "
                       "adapter needs its SMI device (rdma dev add NAME type SMI parent " +
                       local_.device + ')');
  }

  umad_smp& smp() { return *static_cast<umad_smp*>(umad_get_mad(buffer_.data())); }

  void send(const Address& to, SmpAttribute attribute, uint32_t modifier) {
    std::ranges::fill(buffer_, 0);
    const DirectedRoute* route = std::get_if<DirectedRoute>(&to);
    umad_smp& request = smp();
    request.base_version = UMAD_BASE_VERSION;
    request.mgmt_class = route ? UMAD_CLASS_SUBN_DIRECTED_ROUTE : UMAD_CLASS_SUBN_LID_ROUTED;
    request.class_version = 1;
    request.method = UMAD_METHOD_GET;
    request.tid = htobe64(++tid_);
    request.attr_id = htobe16(static_cast<uint16_t>(attribute));
    request.attr_mod = htobe32(modifier);
    request.mkey = htobe64(m_key_);
    if (route) {
      request.hop_cnt = static_cast<uint8_t>(std::min(route->size(), most_directed_hops));
      request.dr_slid = request.dr_dlid = UINT16_MAX;
      std::copy_n(route->begin(), request.hop_cnt, request.initial_path + 1);
    }
    const Lid lid = route ? permissive_lid : std::get<Lid>(to);
    umad_set_addr(buffer_.data(), static_cast<int>(raw(lid)), 0, 0, 0);
    if (umad_send(descriptor_.get(), route ? directed_agent_ : routed_agent_, buffer_.data(),
                  sizeof(umad_smp), timeout_ms, retries) < 0) {
      throw descriptor_.failure("send", errno);
    }
  }

  bool await_answer() {
    const Clock::time_point deadline = Clock::now() + longest_wait;
    for (Milliseconds left = longest_wait; left.count() > 0;
         left = std::chrono::ceil<Milliseconds>(deadline - Clock::now())) {
      if (interrupted()) throw Interrupted();
      int length = sizeof(umad_smp);
      errno = 0;
      const int result =
          umad_recv(descriptor_.get(), buffer_.data(), &length, static_cast<int>(left.count()));
      if (result >= 0 && static_cast<uint32_t>(be64toh(smp().tid)) == tid_) {
        return umad_status(buffer_.data()) == 0;
      }
      if (result < 0 && result != -ETIMEDOUT && result != -EAGAIN && errno != EINTR) {
        throw descriptor_.failure("receive", errno ? errno : -result);
      }
    }
    return false;
  }

  LocalPort local_;
  uint64_t m_key_;
  UmadDescriptor descriptor_;
  int directed_agent_;
  int routed_agent_;
  Bytes buffer_;  // After the descriptor: the header's size is known only once a port is open.
  uint32_t tid_ = 0;
};

}  // namespace

std::unique_ptr<SmpPort> open_smp_port(const LocalPort& port, uint64_t m_key) {
  return open_first<UmadSmpPort>(with_sibling_devices({port}, list_ports()), m_key);
}

}  // namespace ibconform
