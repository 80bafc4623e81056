#include "tools/lab/shim/sa_seam.h"

#include <fcntl.h>
#include <syslog.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace ibconform::lab {
namespace {

// "Entering MASTER state" in a cluster node's syslog would alarm whoever watches it.
__attribute__((constructor)) void keep_the_sm_out_of_syslog() {
  if (std::getenv(sm_variable) != nullptr) setlogmask(LOG_MASK(LOG_EMERG));
}

SaMessage message_from(Packet& packet) {
  const auto* start = reinterpret_cast<const uint8_t*>(packet.bytes.data());
  return {.mad = {start + envelope_size, start + packet.bytes.size()},
          .client_lid = be16toh(packet.address().lid),
          .envelope = {start, start + envelope_size}};
}

Packet packet_from(const SaMessage& message) {
  Packet packet;
  packet.resize(std::max(message.mad.size(), sa_header_size));
  std::memcpy(packet.bytes.data(), message.envelope.data(),
              std::min(message.envelope.size(), envelope_size));
  std::copy(message.mad.begin(), message.mad.end(), reinterpret_cast<uint8_t*>(packet.mad()));
  packet.address().lid = htobe16(message.client_lid);
  packet.envelope().length = packet.bytes.size();
  return packet;
}

}  // namespace

// The log exists only if the lab was asked for it.
SaSeam::SaSeam(OpenPort& port, const std::string& folder)
    : port_(port),
      faults_path_(folder + "/faults"),
      request_log_(open((folder + "/sa-requests.log").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)) {}

bool SaSeam::takes_incoming(Packet& packet) {
  const std::lock_guard lock(mutex_);
  if (request_log_ && !packet.is_response()) log_request(packet);
  if (!has_faults()) return false;
  filter_->from_client(message_from(packet), *this);
  return true;
}

bool SaSeam::takes_outgoing(Packet& packet) {
  const std::lock_guard lock(mutex_);
  if (!has_faults()) return false;
  filter_->from_sm(message_from(packet), *this);
  return true;
}

void SaSeam::to_sm(const SaMessage& message, std::chrono::milliseconds delay) {
  port_.call(Op::loop_back, static_cast<int32_t>(delay.count()), packet_from(message).bytes);
}

void SaSeam::to_client(const SaMessage& message, std::chrono::milliseconds delay) {
  port_.call(Op::post, static_cast<int32_t>(delay.count()), packet_from(message).bytes);
}

void SaSeam::log_request(Packet& packet) const {
  uint64_t key = 0;
  std::memcpy(&key, packet.sa().sm_key, sizeof key);
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  dprintf(request_log_.get(),
          "method=0x%02x attribute=0x%04x mask=0x%016" PRIx64 " lid=%u key=%s time=%.6f\n",
          packet.header().method, packet.attribute(), be64toh(packet.sa().comp_mask),
          be16toh(packet.address().lid), key == 0 ? "zero" : "set", now.count());
}

bool SaSeam::has_faults() {
  std::ifstream file(faults_path_);
  std::vector<std::string> names;
  for (std::string name; file >> name;) names.push_back(name);
  if (names != faults_) {
    faults_ = names;
    filter_ = names.empty() ? nullptr : make_fault_filter(names);
  }
  return filter_ != nullptr;
}

}  // namespace ibconform::lab
