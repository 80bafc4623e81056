#include "harness/bundle/recording_world.h"

#include "harness/base/interrupt.h"
#include "harness/wire/mad.h"

namespace ibconform {

class RecordingWorld::SaPort : public MadPort {
 public:
  SaPort(RecordingWorld& world, std::unique_ptr<MadPort> port)
      : world_(world), port_(std::move(port)) {
    world_.bundle_.own_port.push_back({world_.clock_.elapsed(), local()});
  }

  const LocalPort& local() const override { return port_->local(); }
  // Only a run that writes subscribes.
  bool listen_for_reports() override { return false; }

  void refresh() override {
    port_->refresh();
    std::vector<PortReading>& readings = world_.bundle_.own_port;
    if (readings.back().port != local()) readings.push_back({world_.clock_.elapsed(), local()});
  }

  void send(ByteView mad, Milliseconds timeout) override {
    const VisitTime sent = world_.note_departure();
    port_->send(mad, timeout);
    std::vector<Exchange>& exchanges = world_.bundle_.exchanges;
    awaited_[SaHeader::from(mad)[SaHeader::tid]] = exchanges.size();
    exchanges.push_back({.sent = sent, .request = {mad.begin(), mad.end()}});
  }

  std::optional<Arrival> receive(Milliseconds wait) override {
    if (due_.empty()) {
      if (std::optional<Arrival> arrival = port_->receive(wait)) keep(std::move(*arrival));
      // A signal or a stray MAD has cut the wait short.
      if (due_.empty() && world_.real_time() < world_.clock_.end_of(wait)) return std::nullopt;
    }
    return due_.await(world_.clock_, wait);
  }

 private:
  void keep(Arrival arrival) {
    if (arrival.kind == Arrival::Kind::report) return;
    const auto awaited = awaited_.extract(SaHeader::from(arrival.mad)[SaHeader::tid]);
    if (!awaited) return;
    Exchange& exchange = world_.bundle_.exchanges[awaited.mapped()];
    const VisitTime time = world_.real_time();
    exchange.took = time - exchange.sent;
    if (arrival.kind == Arrival::Kind::reply) exchange.answer = arrival.mad;
    due_.add(time, std::move(arrival));
  }

  RecordingWorld& world_;
  std::unique_ptr<MadPort> port_;
  std::map<uint32_t, size_t> awaited_;  // Each TID's place among the exchanges.
  DueArrivals due_;
};

class RecordingWorld::NodePort : public SmpPort {
 public:
  NodePort(RecordingWorld& world, std::unique_ptr<SmpPort> port)
      : world_(world), port_(std::move(port)) {}

  const LocalPort& local() const override { return port_->local(); }

  std::optional<Bytes> get(const Address& to, SmpAttribute attribute, uint32_t modifier) override {
    const VisitTime sent = world_.note_departure();
    std::optional<Bytes> answer = port_->get(to, attribute, modifier);
    world_.bundle_.smps.push_back({sent, world_.mark_time() - sent,
                                   smp_request(to, attribute, modifier), answer.value_or(Bytes())});
    return answer;
  }

 private:
  RecordingWorld& world_;
  std::unique_ptr<SmpPort> port_;
};

RecordingWorld::RecordingWorld(std::shared_ptr<World> real)
    : real_(std::move(real)), clock_(real_->now()) {
  bundle_.visit.chance = real_->random();
}

// No two events share a time, so that their times give their order.
VisitTime RecordingWorld::real_time() const {
  return std::max(clock_.time_of(real_->now()), clock_.elapsed() + VisitTime(1));
}

VisitTime RecordingWorld::mark_time() {
  clock_.advance_to(real_time());
  return clock_.elapsed();
}

VisitTime RecordingWorld::note_departure() {
  const VisitTime time = mark_time();
  if (signal_has_come() && !interrupted()) {
    bundle_.visit.run_interrupted = time;
    interrupt();
  }
  return time;
}

std::unique_ptr<MadPort> RecordingWorld::open_port(const PortChoice& choice) {
  return std::make_unique<SaPort>(*this, real_->open_port(choice));
}

std::unique_ptr<SmpPort> RecordingWorld::open_smp_port(const LocalPort& port, uint64_t m_key) {
  try {
    return std::make_unique<NodePort>(*this, real_->open_smp_port(port, m_key));
  } catch (const CouldNotTest&) {
    bundle_.visit.smps_refused = true;
    throw;
  }
}

void RecordingWorld::sleep_until(Clock::time_point end) {
  real_->sleep_until(end);
  clock_.advance_to(clock_.time_of(end));
}

std::vector<Guid> RecordingWorld::sample(const std::string& purpose, std::vector<Guid> drawn) {
  bundle_.samples.push_back({clock_.elapsed(), purpose, drawn});
  return drawn;
}

}  // namespace ibconform
