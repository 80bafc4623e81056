// The part of the hosts' kernels that stands above the MAD layer, and acts without any program.
#pragma once

#include "tools/lab/network/hardware.h"
#include "tools/lab/process/process.h"

namespace ibconform::lab {

// Called with the MAD server's lock held.
class PortDrivers {
 public:
  virtual ~PortDrivers() = default;

  // The port's link, PortInfo or P_Key table may have changed.
  virtual void look_at(PortAddress port, bool client_reregister) = 0;
  virtual void note_sweep() = 0;
  // The answer to a driver's request, or a Report that no program takes.
  virtual void receive(PortAddress port, Packet packet) = 0;
  // Sends what is due, and returns when to call again.
  virtual std::optional<Clock::time_point> run() = 0;
};

}  // namespace ibconform::lab
