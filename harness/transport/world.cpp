#include "harness/transport/world.h"

#include <random>
#include <thread>

namespace ibconform {
namespace {

class RealWorld : public World {
  std::vector<HostPort> list_ports() override { return ibconform::list_ports(); }
  std::unique_ptr<MadPort> open_port(const PortChoice& choice) override {
    return ibconform::open_port(choice);
  }
  std::unique_ptr<SmpPort> open_smp_port(const LocalPort& port, uint64_t m_key) override {
    return ibconform::open_smp_port(port, m_key);
  }
  Clock::time_point now() override { return Clock::now(); }
  void sleep_until(Clock::time_point end) override { std::this_thread::sleep_until(end); }
  uint32_t random() override { return std::random_device()(); }
};

}  // namespace

std::shared_ptr<World> real_world() { return std::make_shared<RealWorld>(); }

}  // namespace ibconform
