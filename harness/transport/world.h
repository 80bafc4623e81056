// All that a session takes from outside the program: ports, time and chance. What is sent or judged
// depends on nothing else, so a recording or a test can stand in for the real thing.
#pragma once

#include "harness/transport/port_choice.h"
#include "harness/transport/smp_port.h"

namespace ibconform {

class World {
 public:
  virtual ~World() = default;

  virtual std::vector<HostPort> list_ports() = 0;
  virtual std::unique_ptr<MadPort> open_port(const PortChoice& choice) = 0;
  virtual std::unique_ptr<SmpPort> open_smp_port(const LocalPort& port, uint64_t m_key) = 0;
  // Time also passes while a port waits.
  virtual Clock::time_point now() = 0;
  virtual void sleep_until(Clock::time_point end) = 0;
  virtual uint32_t random() = 0;

  void sleep_for(Clock::duration time) { sleep_until(now() + time); }
  double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(now() - start).count();
  }
};

std::shared_ptr<World> real_world();

}  // namespace ibconform
