// The SM's end of SA traffic: logs requests, and hands messages to the active faults.
#pragma once

#include <mutex>

#include "tools/lab/faults/sa_filter.h"
#include "tools/lab/shim/open_port.h"

namespace ibconform::lab {

class SaSeam : SaWire {
 public:
  SaSeam(OpenPort& port, const std::string& folder);

  // True if faults are active, and have taken the message over.
  bool takes_incoming(Packet& packet);
  bool takes_outgoing(Packet& packet);

 private:
  void to_sm(const SaMessage& message, std::chrono::milliseconds delay) override;
  void to_client(const SaMessage& message, std::chrono::milliseconds delay) override;
  void log_request(Packet& packet) const;
  bool has_faults();

  OpenPort& port_;
  std::string faults_path_;
  Descriptor request_log_;
  std::mutex mutex_;
  std::vector<std::string> faults_;
  std::unique_ptr<SaFilter> filter_;
};

}  // namespace ibconform::lab
