// The SM's end of SA traffic: logs requests, and hands messages to the active faults.
#pragma once

#include <mutex>

#include "tools/lab/faults/injector.h"
#include "tools/lab/shim/open_port.h"

namespace ibconform::lab {

class SaSeam {
 public:
  SaSeam(OpenPort& port, const std::string& folder);

  // True if faults are active, and have taken the message over.
  bool takes_incoming(Packet& packet);
  bool takes_outgoing(Packet& packet);

 private:
  void deliver(const Packet& original, Lid client, const faults::Delivery& delivery);
  void log_request(Packet& packet) const;
  bool has_faults();

  OpenPort& port_;
  std::string folder_;
  Descriptor request_log_;
  std::mutex mutex_;
  std::vector<std::string> faults_;
  std::optional<faults::Injector> injector_;
};

}  // namespace ibconform::lab
