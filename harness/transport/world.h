// All that a session takes from outside the program: ports, time and chance. What is sent or judged
// depends on nothing else, so a recording or a test can stand in for the real thing.
#pragma once

#include "harness/transport/port_choice.h"
#include "harness/transport/smp_port.h"

namespace ibconform {

// A World that answers from a bundle was asked what that does not hold.
class NotInBundle : public CouldNotTest {
  using CouldNotTest::CouldNotTest;
};

class World {
 public:
  virtual ~World() = default;

  virtual std::string name() const { return "the live fabric"; }
  virtual std::vector<HostPort> list_ports() = 0;
  virtual std::unique_ptr<MadPort> open_port(const PortChoice& choice) = 0;
  virtual std::unique_ptr<SmpPort> open_smp_port(const LocalPort& port, uint64_t m_key) = 0;
  // Time also passes while a port waits.
  virtual Clock::time_point now() = 0;
  virtual void sleep_until(Clock::time_point end) = 0;
  virtual uint32_t random() = 0;
  // The sample to go on with. One that is drawn by GUID would differ in an anonymised bundle, so a
  // replay gives the one that its visit drew for that purpose.
  virtual std::vector<Guid> sample(const std::string& /*purpose*/, std::vector<Guid> drawn) {
    return drawn;
  }

  void sleep_for(Clock::duration time) { sleep_until(now() + time); }
  double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(now() - start).count();
  }
};

std::shared_ptr<World> real_world();

// World::sample() for pointers to things with GUIDs. What `find` no longer finds is left out.
template <class Thing>
std::vector<Thing*> settled_sample(World& world, const std::string& purpose,
                                   std::vector<Thing*> drawn, const auto& guid_of,
                                   const auto& find) {
  std::vector<Guid> guids(drawn.size());
  std::ranges::transform(drawn, guids.begin(), guid_of);
  const std::vector<Guid> settled = world.sample(purpose, guids);
  if (settled == guids) return drawn;
  std::vector<Thing*> found(settled.size());
  std::ranges::transform(settled, found.begin(), find);
  std::erase(found, nullptr);
  return found.empty() ? drawn : found;
}

}  // namespace ibconform
