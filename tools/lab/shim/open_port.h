// What stands behind the descriptor that umad_open_port returns inside a lab.
#pragma once

#include <memory>
#include <mutex>

#include "tools/lab/process/packet.h"
#include "tools/lab/process/protocol.h"

namespace ibconform::lab {

// The lab that this process is in, and the host that it runs at; empty if there is none.
std::string lab_folder();
std::string lab_host();
bool adapter_is_split();

// What a device carries. A multi-plane adapter has one device for SMPs and one for all the rest.
enum class Carries { everything, only_smps, no_smps };

class SaSeam;

// Safe to use from several threads. Results below zero are negative errnos.
class OpenPort {
 public:
  OpenPort(Descriptor commands, Descriptor deliveries, Carries carries);
  ~OpenPort();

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
