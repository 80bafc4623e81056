#include "harness/bundle/replay.h"

#include <fmt/core.h>

#include "harness/base/interrupt.h"

namespace ibconform {
namespace {

// Far enough from the clock's zero, which stands for "long ago".
constexpr Clock::time_point replay_origin{std::chrono::hours(1000)};

// Without the request's values, so that the cases that it costs share a reason.
NotInBundle lacks_answer_to(const SaHeader& request) {
  const Layout* layout = layout_of(request[SaHeader::attribute]);
  return NotInBundle(fmt::format("needs the answer to a {}({}) that the bundle lacks",
                                 to_text(request[SaHeader::method]), layout ? layout->name : "?"));
}

// An answer that was lost once would otherwise be lost for ever.
const Exchange* last_word_in(const std::vector<const Exchange*>& turns) {
  const auto answered = std::find_if(turns.rbegin(), turns.rend(),
                                     [](const Exchange* each) { return !each->answer.empty(); });
  return answered == turns.rend() ? turns.back() : *answered;
}

}  // namespace

class Replay::SaPort : public MadPort {
 public:
  explicit SaPort(Replay& replay) : replay_(replay) { read_port(); }

  const LocalPort& local() const override { return local_; }
  void refresh() override { read_port(); }
  bool listen_for_reports() override { return false; }

  void send(ByteView mad, Milliseconds /*timeout*/) override {
    const SaHeader header = SaHeader::from(mad);
    const Exchange* exchange = replay_.take(
        replay_.exchanges_, concealed_request(mad, replay_.stand_ins_, replay_.visit().anonymised));
    if (!exchange) throw lacks_answer_to(header);
    if (!exchange->took) return;
    Arrival arrival{Arrival::Kind::reply, exchange->answer};
    if (arrival.mad.empty()) arrival = {Arrival::Kind::timeout, exchange->request};
    SaHeader::tid.write(arrival.mad, header[SaHeader::tid]);
    due_.add(replay_.clock_.elapsed() + *exchange->took, std::move(arrival));
  }

  std::optional<Arrival> receive(Milliseconds wait) override {
    return due_.await(replay_.clock_, wait);
  }

 private:
  void read_port() {
    const std::vector<PortReading>& readings = replay_.bundle_.own_port;
    const auto later =
        std::ranges::upper_bound(readings, replay_.clock_.elapsed(), {}, &PortReading::time);
    local_ = (later == readings.begin() ? later : std::prev(later))->port;
  }

  Replay& replay_;
  LocalPort local_;
  DueArrivals due_;
};

class Replay::NodePort : public SmpPort {
 public:
  NodePort(Replay& replay, LocalPort local) : replay_(replay), local_(std::move(local)) {}

  const LocalPort& local() const override { return local_; }

  std::optional<Bytes> get(const Address& to, SmpAttribute attribute, uint32_t modifier) override {
    const Exchange* exchange = replay_.take(replay_.smps_, smp_request(to, attribute, modifier));
    if (interrupted()) throw Interrupted();
    if (!exchange) throw NotInBundle("needs the answer to an SMP that the bundle lacks");
    replay_.clock_.advance_to(replay_.clock_.elapsed() + exchange->took.value_or(VisitTime()));
    return exchange->answer.empty() ? std::nullopt : std::optional(exchange->answer);
  }

 private:
  Replay& replay_;
  LocalPort local_;
};

Replay::Replay(Bundle bundle) : bundle_(std::move(bundle)), clock_(replay_origin) {
  for (const FabricValue& value : values_in(bundle_)) stand_ins_.emplace(value, value.bytes);
  for (const Exchange& each : bundle_.exchanges) exchanges_[each.request].all.push_back(&each);
  for (const Exchange& each : bundle_.smps) smps_[each.request].all.push_back(&each);
}

void Replay::skip_run() {
  is_past_run_ = true;
  if (!visit().run_ended) return;
  clock_.advance_to(*visit().run_ended);
  for (Index* index : {&exchanges_, &smps_}) {
    for (auto& [request, turns] : *index) {
      turns.next = std::ranges::count_if(
          turns.all, [this](const Exchange* each) { return each->sent < *visit().run_ended; });
    }
  }
}

const Exchange* Replay::take(Index& index, const Bytes& request) {
  if (is_past_run_ && !visit().run_ended) {
    throw NotInBundle(
        "needs a bundle of a whole visit, and this one was cut short: `ibconform run --replay` "
        "shows how far it came");
  }
  const Exchange* exchange = nullptr;
  if (const auto found = index.find(request); found != index.end()) {
    Turns& turns = found->second;
    exchange = turns.next < turns.all.size() ? turns.all[turns.next++] : last_word_in(turns.all);
    if (is_past_run_ || exchange->sent < visit().run_ended.value_or(VisitTime::max()))
      clock_.advance_to(exchange->sent);
  }
  if (!is_past_run_ && clock_.elapsed() >= visit().run_interrupted.value_or(VisitTime::max()))
    interrupt();
  return exchange;
}

std::unique_ptr<MadPort> Replay::open_port(const PortChoice& choice) {
  const LocalPort& port = bundle_.own_port.front().port;
  if (is_asked_for(port, choice)) return std::make_unique<SaPort>(*this);
  throw NotInBundle(fmt::format("the bundle was made at another port, {} ({})", port.name(),
                                to_text(port.gid.guid)));
}

std::unique_ptr<SmpPort> Replay::open_smp_port(const LocalPort& port, uint64_t /*m_key*/) {
  if (visit().smps_refused) throw CouldNotTest("port " + port.name() + " took no SMPs");
  return std::make_unique<NodePort>(*this, port);
}

// The latest so far, or else the first.
std::vector<Guid> Replay::sample(const std::string& purpose, std::vector<Guid> drawn) {
  const DrawnSample* found = nullptr;
  for (const DrawnSample& each : bundle_.samples) {
    if (each.purpose == purpose && (!found || each.time <= clock_.elapsed())) found = &each;
  }
  if (found) return found->guids;
  return drawn;
}

ClientOptions options_to_replay(const std::shared_ptr<Replay>& replay) {
  const Visit& visit = replay->visit();
  ClientOptions options;
  if (visit.trusted) options.key = stand_in_for_sa_key;
  options.timeout = visit.timeout;
  options.request_rate = visit.request_rate;
  options.read_routes = visit.reads_routes;
  options.world = replay;
  return options;
}

}  // namespace ibconform
