// A World that answers from a bundle, with no device and no waiting. A request is known by its
// content. One that the visit sent several times gets its answers in turn, and then the last again.
#pragma once

#include "harness/bundle/concealment.h"
#include "harness/bundle/stepped_time.h"
#include "harness/sa/client.h"

namespace ibconform {

// It must outlive its ports, which throw NotInBundle for a request that the visit did not send.
class Replay : public World {
 public:
  explicit Replay(Bundle bundle);

  const Visit& visit() const { return bundle_.visit; }
  // Passes over what is left of the visit's run: from now on, the fabric is as that left it.
  void skip_run();

  std::string name() const override { return "the bundle"; }
  std::vector<HostPort> list_ports() override { return bundle_.host_ports; }
  std::unique_ptr<MadPort> open_port(const PortChoice& choice) override;
  std::unique_ptr<SmpPort> open_smp_port(const LocalPort& port, uint64_t m_key) override;
  Clock::time_point now() override { return clock_.now(); }
  void sleep_until(Clock::time_point end) override { clock_.advance_to(clock_.time_of(end)); }
  uint32_t random() override { return visit().chance; }
  std::vector<Guid> sample(const std::string& purpose, std::vector<Guid> drawn) override;

 private:
  class SaPort;
  class NodePort;
  struct Turns {
    std::vector<const Exchange*> all;
    size_t next = 0;
  };
  using Index = std::map<Bytes, Turns>;

  // Null if there is none. It moves the clock on to when the visit sent it.
  const Exchange* take(Index& index, const Bytes& request);

  Bundle bundle_;
  StandIns stand_ins_;
  Index exchanges_;
  Index smps_;
  SteppedClock clock_;
  bool is_past_run_ = false;
};

// Those of the visit, with a stand-in for its key.
ClientOptions options_to_replay(const std::shared_ptr<Replay>& replay);

}  // namespace ibconform
