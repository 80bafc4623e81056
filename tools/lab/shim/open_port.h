// The one adapter that a program sees inside a lab, and what stands behind its open ports.
#pragma once

#include <memory>
#include <mutex>

#include "tools/lab/process/packet.h"
#include "tools/lab/process/protocol.h"

#define EXPORTED extern "C" __attribute__((visibility("default")))

namespace ibconform::lab {

// The lab that this process is in, and the host that it runs at; empty if there is none.
std::string lab_folder();
std::string lab_host(const char* ca_name);
bool names_other_host(const char* ca_name);
bool adapter_is_split();

// What a device carries. A multi-plane adapter has one device for SMPs and one for all the rest.
enum class Carries { everything, only_smps, no_smps };

Carries traffic_of(const char* ca_name);
// The port as it is now. No name means the lab's adapter, and port 0 the host's own port.
std::optional<PortStatus> describe_port(const char* ca_name, int number);

class SaSeam;

// Safe to use from several threads. Results below zero are negative errnos.
class OpenPort {
 public:
  OpenPort(Descriptor commands, Descriptor deliveries, Carries carries)
      : commands_(std::move(commands)), deliveries_(std::move(deliveries)), carries_(carries) {}

  int fd() const { return deliveries_.get(); }
  int add_agent(const AgentRequest& request);
  int call(Op op, int32_t value, std::string_view payload);
  int send(Packet packet);
  // Waits until a message can be received; for ever if the timeout is negative.
  int wait(int timeout_ms);
  // `length` is the room for the MAD, and then its size. A message that does not fit stays queued.
  int receive(void* umad, int& length);

 private:
  bool has_message();
  std::shared_ptr<SaSeam> seam();

  Descriptor commands_;
  Descriptor deliveries_;
  Carries carries_;
  std::mutex command_mutex_;
  std::mutex receive_mutex_;
  std::optional<Packet> next_;
  bool lab_gone_ = false;
  std::shared_ptr<SaSeam> seam_;  // Only in an SM.
};

}  // namespace ibconform::lab
