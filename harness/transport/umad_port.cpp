// MadPort on libibumad.
#include <endian.h>
#include <fmt/core.h>
#include <infiniband/umad.h>

#include <cerrno>
#include <cstring>
#include <map>

#include "harness/base/errors.h"
#include "harness/transport/flow_control.h"
#include "harness/transport/port_choice.h"
#include "harness/transport/umad_descriptor.h"
#include "harness/wire/mad.h"

namespace ibconform {
namespace {

constexpr int gsi_qp = 1;
constexpr int gsi_qkey = static_cast<int>(0x8001'0000);
constexpr uint64_t well_known_sa_guid = 0x0200'0000'0000'0002;
// Well above any reply that the client lets a request ask for.
constexpr int largest_message = 512 << 20;

// The entry that the kernel's own SA client would use.
int default_pkey_index(const std::vector<PKey>& pkeys) {
  for (const PKey wanted : {default_pkey, PKey{0x7fff}}) {
    const auto found = std::ranges::find(pkeys, wanted);
    if (found != pkeys.end()) return static_cast<int>(found - pkeys.begin());
  }
  return 0;
}

class UmadPort : public MadPort {
 public:
  UmadPort(LocalPort local, PortChoice choice)
      : local_(std::move(local)), choice_(std::move(choice)), descriptor_(local_) {
    add_sender();
    // The header's size is known only once a port is open.
    inbox_.resize(umad_size() + mad_size);
  }

  const LocalPort& local() const override { return local_; }

  void refresh() override {
    const auto now = read_port(local_.device, local_.number);
    if (now && now->local.sm_lid != Lid{}) local_ = now->local;
  }

  void send(ByteView mad, Milliseconds timeout) override {
    Sender& sender = sender_with_room();
    int error = send_to_sa(sender.agent, mad, timeout);
    // Virtual functions insist on a GRH, and libibumad has no way to ask whether this is one.
    if (error == EINVAL && !choice_.grh) {
      choice_.grh = true;
      error = send_to_sa(sender.agent, mad, timeout);
      choice_.grh = error == 0;
    }
    if (error) throw descriptor_.failure("send", error);
    sender.awaited[SaHeader::from(mad)[SaHeader::tid]] = Clock::now() + timeout;
  }

  std::optional<Arrival> receive(Milliseconds wait) override {
    const std::optional<size_t> length = read_message(wait);
    if (!length) return std::nullopt;
    const auto* start = static_cast<const uint8_t*>(umad_get_mad(inbox_.data()));
    Bytes mad(start, start + *length);
    const SaHeader header = SaHeader::from(mad);
    const bool timed_out = umad_status(inbox_.data()) != 0;
    if (timed_out || header[SaHeader::method] != Method::report) {
      const uint32_t tid = header[SaHeader::tid];
      for (Sender& sender : senders_) sender.awaited.erase(tid);
      return Arrival{timed_out ? Arrival::Kind::timeout : Arrival::Kind::reply, std::move(mad)};
    }
    acknowledge_report();
    return Arrival{Arrival::Kind::report, std::move(mad)};
  }

  bool listen_for_reports() override {
    if (!report_agent_) report_agent_ = descriptor_.add_agent(sa_class, bit(raw(Method::report)));
    return report_agent_.has_value();
  }

 private:
  struct Sender {
    uint32_t agent;
    std::map<uint32_t, Clock::time_point> awaited;  // When each TID times out.
  };

  Sender& add_sender() {
    if (const auto agent = descriptor_.add_agent(sa_class)) {
      return senders_.emplace_back(Sender{*agent});
    }
    const char* reason = std::strerror(errno);
    throw CouldNotTest(fmt::format("port {} takes no SA traffic: {}", local_.name(), reason));
  }

  // One whose next request the kernel will not hold back.
  Sender& sender_with_room() {
    for (Sender& sender : senders_) {
      if (sender.awaited.size() < requests_per_agent) return sender;
    }
    if (senders_.size() < most_sending_agents) return add_sender();
    // Some requests have ended with no event, or nobody waits for them any more.
    const Clock::time_point now = Clock::now();
    for (Sender& sender : senders_) {
      std::erase_if(sender.awaited, [&](const auto& entry) { return entry.second < now; });
    }
    return *std::ranges::min_element(senders_, {},
                                     [](const Sender& sender) { return sender.awaited.size(); });
  }

  void add_grh(void* umad) const {
    const Gid sa = choice_.sa_gid.value_or(Gid{local_.gid.prefix, Guid{well_known_sa_guid}});
    ib_mad_addr_t& address = *umad_get_mad_addr(umad);
    address.grh_present = 1;
    address.gid_index = static_cast<uint8_t>(choice_.gid_index);
    address.hop_limit = 64;
    write_bits(address.gid, 0, 64, sa.prefix);
    write_bits(address.gid, 64, 64, raw(sa.guid));
  }

  // Returns an errno.
  int send_to_sa(uint32_t agent, ByteView mad, Milliseconds timeout) {
    Bytes umad(umad_size() + std::max(mad.size(), mad_size));
    std::memcpy(umad_get_mad(umad.data()), mad.data(), mad.size());
    umad_set_addr(umad.data(), static_cast<int>(raw(local_.sm_lid)), gsi_qp, local_.sm_sl,
                  gsi_qkey);
    umad_set_pkey(umad.data(), default_pkey_index(local_.pkeys));
    if (choice_.grh || choice_.sa_gid) add_grh(umad.data());
    // No retries here: the kernel would repeat writes, and reuse the TID.
    const int sent = umad_send(descriptor_.get(), static_cast<int>(agent), umad.data(),
                               static_cast<int>(mad.size()), static_cast<int>(timeout.count()), 0);
    return sent < 0 ? errno : 0;
  }

  std::optional<size_t> read_message(Milliseconds wait) {
    for (;;) {
      const int capacity = static_cast<int>(inbox_.size() - umad_size());
      int length = capacity;
      errno = 0;
      const int result = umad_recv(descriptor_.get(), inbox_.data(), &length,
                                   static_cast<int>(std::max<int64_t>(wait.count(), 0)));
      if (result >= 0) return std::clamp(length, 0, capacity);
      if (result == -ETIMEDOUT || result == -EAGAIN || errno == EINTR) return std::nullopt;
      if (result != -ENOSPC || length <= capacity)
        throw descriptor_.failure("receive", errno ? errno : -result);
      if (length > largest_message) throw descriptor_.failure("receive", EMSGSIZE);
      inbox_.resize(umad_size() + length);
    }
  }

  // Back to the address that it came from, with its whole TID, and with no timeout.
  void acknowledge_report() {
    if (!report_agent_) return;
    const std::span mad(static_cast<uint8_t*>(umad_get_mad(inbox_.data())), mad_size);
    SaHeader::method.write(mad, Method::report_response);
    umad_get_mad_addr(inbox_.data())->qkey = htobe32(gsi_qkey);
    // If this fails, the SA sends the Report again.
    umad_send(descriptor_.get(), static_cast<int>(*report_agent_), inbox_.data(), mad_size, 0, 0);
  }

  LocalPort local_;
  PortChoice choice_;
  UmadDescriptor descriptor_;
  std::vector<Sender> senders_;
  std::optional<uint32_t> report_agent_;
  Bytes inbox_;
};

}  // namespace

std::unique_ptr<MadPort> open_port_at(const LocalPort& port) {
  return std::make_unique<UmadPort>(port, PortChoice{});
}

std::unique_ptr<MadPort> open_port(const PortChoice& choice) {
  const std::vector<HostPort> ports = list_ports();
  return open_first<UmadPort>(with_sibling_devices(usable_ports(ports, choice), ports), choice);
}

}  // namespace ibconform
