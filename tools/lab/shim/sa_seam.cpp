#include "tools/lab/shim/sa_seam.h"

#include <fcntl.h>
#include <syslog.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <utility>

#include "harness/base/files.h"
#include "harness/base/text.h"

namespace ibconform::lab {
namespace {

// "Entering MASTER state" in a cluster node's syslog would alarm whoever watches it.
__attribute__((constructor)) void keep_the_sm_out_of_syslog() {
  if (std::getenv(sm_variable) != nullptr) setlogmask(LOG_MASK(LOG_EMERG));
}

Lid client_of(Packet& packet) { return Lid{be16toh(packet.address().lid)}; }
ByteView mad_of(Packet& packet) {
  return {reinterpret_cast<uint8_t*>(packet.mad()), packet.length()};
}

// Another MAD in the envelope of `original`. The lab fills in a table's RMPP header afterwards.
Packet repacked(const Packet& original, Lid client, ByteView mad) {
  Packet packet{original.bytes.substr(0, envelope_size).append(mad.begin(), mad.end())};
  packet.resize(std::max(mad.size(), sa_header_size));
  packet.address().lid = htobe16(static_cast<uint16_t>(client));
  packet.envelope().length = packet.bytes.size();
  return packet;
}

}  // namespace

// The log exists only if the lab was asked for it.
SaSeam::SaSeam(OpenPort& port, const std::string& folder)
    : port_(port),
      folder_(folder),
      request_log_(open((folder + "/sa-requests.log").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)) {}

// What the lab's hosts ask by themselves is neither logged nor falsified.
bool SaSeam::takes_incoming(Packet& packet) {
  if (packet.belongs_to_driver()) return false;
  const std::lock_guard lock(mutex_);
  if (request_log_ && !packet.is_response()) log_request(packet);
  if (!has_faults()) return false;
  const faults::Passage passage = injector_->on_request(client_of(packet), mad_of(packet));
  if (passage.to_sm) {
    port_.call(Op::loop_back, 0, repacked(packet, passage.seen_as, *passage.to_sm).bytes);
  } else {
    deliver(packet, client_of(packet), passage.answer);
  }
  return true;
}

bool SaSeam::takes_outgoing(Packet& packet) {
  if (packet.belongs_to_driver()) return false;
  const std::lock_guard lock(mutex_);
  if (!has_faults()) return false;
  Lid client = client_of(packet);
  const faults::Delivery delivery = injector_->on_reply(client, mad_of(packet));
  deliver(packet, client, delivery);
  return true;
}

void SaSeam::deliver(const Packet& original, Lid client, const faults::Delivery& delivery) {
  for (unsigned left = delivery.copies; left > 0; --left) {
    Packet packet = repacked(original, client, delivery.mad);
    // A Report's TID can await only one answer, so its other copies await none.
    if (left > 1) packet.envelope().timeout_ms = 0;
    port_.call(Op::post, static_cast<int32_t>(delivery.delay.count()), packet.bytes);
  }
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
  std::ifstream file(folder_ + "/faults");
  std::vector<std::string> names;
  for (std::string name; file >> name;) names.push_back(name);
  if (names != std::exchange(faults_, names) && !names.empty()) {
    const TextFile key = read_text_file(folder_ + "/smkey", mebibyte);
    injector_.emplace(names, parse_number(trim(key.content)).value());
  }
  return !names.empty();
}

}  // namespace ibconform::lab
