#include "tools/lab/shim/open_port.h"

#include <poll.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>

#include "tools/lab/shim/sa_seam.h"

namespace ibconform::lab {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

int poll_for_input(int fd, int timeout_ms) {
  pollfd watched{.fd = fd, .events = POLLIN};
  return poll(&watched, 1, timeout_ms);
}

}  // namespace

std::string lab_folder() { return variable(folder_variable); }
bool names_other_host(const char* ca_name) {
  return ca_name != nullptr && ca_name[0] == other_host_mark;
}

std::string lab_host(const char* ca_name) {
  return names_other_host(ca_name) ? "0x" + std::string(ca_name + 1) : variable(host_variable);
}
bool adapter_is_split() { return !variable(split_variable).empty(); }

std::shared_ptr<SaSeam> OpenPort::seam() {
  const std::lock_guard lock(command_mutex_);
  return seam_;
}

int OpenPort::call(Op op, int32_t value, std::string_view payload) {
  const std::lock_guard lock(command_mutex_);
  if (op == Op::post || op == Op::loop_back) {
    return write_frame(commands_.get(), op, value, payload) ? 0 : -EIO;
  }
  const auto answer = ask(commands_.get(), op, value, payload);
  return answer ? answer->value : -EIO;
}

int OpenPort::add_agent(const AgentRequest& request) {
  const bool for_smps = request.management_class == UMAD_CLASS_SUBN_LID_ROUTED ||
                        request.management_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE;
  if (carries_ == (for_smps ? Carries::no_smps : Carries::only_smps)) return -EPROTONOSUPPORT;
  if (request.management_class == UMAD_CLASS_SUBN_ADM && request.takes(UMAD_SA_METHOD_GET_TABLE)) {
    const std::lock_guard lock(command_mutex_);
    seam_ = std::make_shared<SaSeam>(*this, lab_folder());
  }
  return call(Op::add_agent, 0, bytes_of(request));
}

int OpenPort::send(Packet packet) {
  if (const auto sa = packet.is_sa() ? seam() : nullptr) {
    if (!sa->takes_outgoing(packet)) return call(Op::post, 0, packet.bytes);
    return 0;
  }
  // An SM sends millions of SMPs, and waiting for each to be accepted would halve its speed.
  return call(packet.is_smp() ? Op::post : Op::send, 0, packet.bytes);
}

bool OpenPort::has_message() {
  const std::lock_guard lock(receive_mutex_);
  while (!next_ && !lab_gone_ && poll_for_input(fd(), 0) > 0) {
    auto frame = read_frame(fd());
    lab_gone_ = !frame;
    if (lab_gone_) break;
    Packet packet{std::move(frame->payload)};
    const bool from_client =
        frame->op == Op::received && packet.is_sa() && packet.envelope().status == 0;
    const auto sa = from_client ? seam() : nullptr;
    if (!sa || !sa->takes_incoming(packet)) next_ = std::move(packet);
  }
  return next_ || lab_gone_;
}

int OpenPort::wait(int timeout_ms) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::milliseconds(timeout_ms);
  while (!has_message()) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (timeout_ms >= 0 && left <= 0) return -ETIMEDOUT;
    if (poll_for_input(fd(), timeout_ms < 0 ? -1 : static_cast<int>(left)) < 0) return -errno;
  }
  return 0;
}

int OpenPort::receive(void* umad, int& length) {
  if (!has_message()) return -EAGAIN;
  const std::lock_guard lock(receive_mutex_);
  if (!next_) return lab_gone_ ? -EIO : -EAGAIN;
  const size_t room = length;
  const size_t first_segment = std::min(next_->length(), mad_size);
  if (room < first_segment) return -EINVAL;
  const bool fits = room >= next_->length();
  std::memcpy(umad, next_->bytes.data(), fits ? next_->bytes.size() : envelope_size + mad_size);
  length = static_cast<int>(next_->length());
  if (!fits) return -ENOSPC;
  const int agent = static_cast<int>(next_->envelope().agent_id);
  next_.reset();
  return agent;
}

}  // namespace ibconform::lab
