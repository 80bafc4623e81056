// MadPort on libibumad.
#include <endian.h>
#include <fmt/core.h>
#include <infiniband/umad.h>

#include <cerrno>
#include <cstring>

#include "harness/base/errors.h"
#include "harness/transport/port_choice.h"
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

// Returns an errno.
int register_agent(int descriptor, uint64_t methods, uint32_t& agent) {
  umad_reg_attr attributes{};
  attributes.mgmt_class = sa_class;
  attributes.mgmt_class_version = sa_class_version;
  attributes.rmpp_version = 1;
  attributes.method_mask[0] = methods;
  return umad_register2(descriptor, &attributes, &agent);
}

class UmadPort : public MadPort {
 public:
  UmadPort(LocalPort local, PortChoice choice)
      : local_(std::move(local)), choice_(std::move(choice)) {
    descriptor_ = umad_open_port(local_.device.c_str(), static_cast<int>(local_.number));
    if (descriptor_ < 0) throw open_failure(errno);
    if (const int error = register_agent(descriptor_, 0, agent_)) {
      umad_close_port(descriptor_);
      throw CouldNotTest(
          fmt::format("port {} takes no SA traffic: {}", local_.name(), std::strerror(error)));
    }
    // The header's size is known only once a port is open.
    inbox_.resize(umad_size() + mad_size);
  }
  UmadPort(const UmadPort&) = delete;
  UmadPort& operator=(const UmadPort&) = delete;
  ~UmadPort() override { umad_close_port(descriptor_); }

  const LocalPort& local() const override { return local_; }

  void refresh() override {
    const auto now = read_port(local_.device, local_.number);
    if (now && now->local.sm_lid != Lid{}) local_ = now->local;
  }

  void send(ByteView mad, Milliseconds timeout) override {
    int error = send_to_sa(mad, timeout);
    // Virtual functions insist on a GRH, and libibumad has no way to ask whether this is one.
    if (error == EINVAL && !choice_.grh) {
      choice_.grh = true;
      error = send_to_sa(mad, timeout);
      choice_.grh = error == 0;
    }
    if (error) throw failure("send", error);
  }

  std::optional<Arrival> receive(Milliseconds wait) override {
    const std::optional<size_t> length = read_message(wait);
    if (!length) return std::nullopt;
    const auto* start = static_cast<const uint8_t*>(umad_get_mad(inbox_.data()));
    Bytes mad(start, start + *length);
    if (umad_status(inbox_.data()) != 0) return Arrival{Arrival::Kind::timeout, std::move(mad)};
    if (SaHeader::from(mad)[SaHeader::method] != Method::report) {
      return Arrival{Arrival::Kind::reply, std::move(mad)};
    }
    acknowledge_report();
    return Arrival{Arrival::Kind::report, std::move(mad)};
  }

  bool listen_for_reports() override {
    uint32_t agent = 0;
    if (!report_agent_ && register_agent(descriptor_, bit(raw(Method::report)), agent) == 0) {
      report_agent_ = agent;
    }
    return report_agent_.has_value();
  }

 private:
  CouldNotTest open_failure(int error) const {
    if (error != EACCES && error != EPERM) return failure("open", error);
    return CouldNotTest(fmt::format(
        "no permission to open port {}: run as root, or get access to /dev/infiniband/umad*",
        local_.name()));
  }

  CouldNotTest failure(std::string_view action, int error) const {
    return CouldNotTest(fmt::format("local MAD failure: cannot {} on port {}: {}", action,
                                    local_.name(), std::strerror(error)));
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
  int send_to_sa(ByteView mad, Milliseconds timeout) {
    Bytes umad(umad_size() + std::max(mad.size(), mad_size));
    std::memcpy(umad_get_mad(umad.data()), mad.data(), mad.size());
    umad_set_addr(umad.data(), static_cast<int>(raw(local_.sm_lid)), gsi_qp, local_.sm_sl,
                  gsi_qkey);
    umad_set_pkey(umad.data(), default_pkey_index(local_.pkeys));
    if (choice_.grh || choice_.sa_gid) add_grh(umad.data());
    // No retries here: the kernel would repeat writes, and reuse the TID.
    const int sent = umad_send(descriptor_, static_cast<int>(agent_), umad.data(),
                               static_cast<int>(mad.size()), static_cast<int>(timeout.count()), 0);
    return sent < 0 ? errno : 0;
  }

  std::optional<size_t> read_message(Milliseconds wait) {
    for (;;) {
      const int capacity = static_cast<int>(inbox_.size() - umad_size());
      int length = capacity;
      errno = 0;
      const int result = umad_recv(descriptor_, inbox_.data(), &length,
                                   static_cast<int>(std::max<int64_t>(wait.count(), 0)));
      if (result >= 0) return std::clamp(length, 0, capacity);
      if (result == -ETIMEDOUT || result == -EAGAIN || errno == EINTR) return std::nullopt;
      if (result != -ENOSPC || length <= capacity)
        throw failure("receive", errno ? errno : -result);
      if (length > largest_message) throw failure("receive", EMSGSIZE);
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
    umad_send(descriptor_, static_cast<int>(*report_agent_), inbox_.data(), mad_size, 0, 0);
  }

  LocalPort local_;
  PortChoice choice_;
  int descriptor_ = -1;
  uint32_t agent_ = 0;
  std::optional<uint32_t> report_agent_;
  Bytes inbox_;
};

}  // namespace

std::unique_ptr<MadPort> open_port(const PortChoice& choice) {
  std::optional<std::string> first_failure;
  // One of the two devices of a multi-plane adapter refuses SA traffic, so try each in turn.
  for (const LocalPort& port : usable_ports(list_ports(), choice)) {
    try {
      return std::make_unique<UmadPort>(port, choice);
    } catch (const CouldNotTest& error) {
      if (!first_failure) first_failure = error.what();
    }
  }
  throw CouldNotTest(*first_failure);
}

}  // namespace ibconform
