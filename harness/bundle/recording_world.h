// A World that passes everything through to another, and keeps it.
#pragma once

#include "harness/bundle/stepped_time.h"

namespace ibconform {

// It must outlive its ports. It lets a signal interrupt the visit only as a request leaves, which
// is a moment that a replay can find again.
class RecordingWorld : public World {
 public:
  explicit RecordingWorld(std::shared_ptr<World> real);

  // It still holds the keys: see concealment.h.
  Bundle& bundle() { return bundle_; }
  // A time after all that has been recorded, and before all that will be.
  VisitTime mark_time();

  std::vector<HostPort> list_ports() override { return real_->list_ports(); }
  std::unique_ptr<MadPort> open_port(const PortChoice& choice) override;
  std::unique_ptr<SmpPort> open_smp_port(const LocalPort& port, uint64_t m_key) override;
  Clock::time_point now() override { return clock_.now(); }
  void sleep_until(Clock::time_point end) override;
  uint32_t random() override { return bundle_.visit.chance; }
  std::vector<Guid> sample(const std::string& purpose, std::vector<Guid> drawn) override;

 private:
  class SaPort;
  class NodePort;

  VisitTime real_time() const;
  VisitTime note_departure();

  std::shared_ptr<World> real_;
  SteppedClock clock_;
  Bundle bundle_;
};

}  // namespace ibconform
