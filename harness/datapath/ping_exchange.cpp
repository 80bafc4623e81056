#include "harness/datapath/ping_exchange.h"

#include <fmt/core.h>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/results/catalogue.h"

namespace ibconform {
namespace {

using std::chrono::steady_clock;

const DeclaredCheck payload_check({.id = "ping.payload",
                                   .scope = Scope::traffic,
                                   .statement = "The payload arrives unchanged"});
const DeclaredCheck read_check({.id = "ping.read",
                                .scope = Scope::traffic,
                                .statement = "Every RDMA READ completes"});
const DeclaredCheck write_check({.id = "ping.write",
                                 .scope = Scope::traffic,
                                 .statement = "Every RDMA WRITE completes"});

// One half of a ping.
struct Phase {
  const char* operation;
  CaseResult result;
  std::vector<double> microseconds;

  void time(const std::function<void()>& step) {
    const auto start = steady_clock::now();
    step();
    const std::chrono::duration<double> taken = steady_clock::now() - start;
    microseconds.push_back(taken.count() * 1e6);
    result.seconds += taken.count();
  }

  std::string latency() {
    std::ranges::sort(microseconds);
    const auto percentile = [&](size_t rank) {
      return microseconds[(microseconds.size() * rank + 99) / 100 - 1];
    };
    return fmt::format(
        "{} latency in microseconds: min {:.1f}, median {:.1f}, 99% {:.1f}, max {:.1f}", operation,
        microseconds.front(), percentile(50), percentile(99), microseconds.back());
  }
};

class Exchange {
 public:
  Exchange(PingLink& link, Results& results) : link_(link), results_(results) {}

  void as_client(unsigned count, size_t size) {
    if (size > default_ping_size) {
      advice_ = fmt::format("; if the server is rping, it needs -S {} too", size);
    }
    const auto source = link_.allocate(size, PingLink::Access::peer_reads);
    const auto sink = link_.allocate(size, PingLink::Access::peer_writes);
    size_ = size;
    for (; done_ < count; ++done_) {
      std::ranges::copy(ping_payload(done_, size), source.bytes.begin());
      std::ranges::fill(sink.bytes, 0xff);  // No payload holds this byte.
      offer(read_, source);
      offer(write_, sink);
      verify(sink.bytes);
    }
  }

  void as_server(unsigned count) {
    std::optional<PingLink::Buffer> buffer;
    for (; done_ < count; ++done_) {
      phase_ = &read_;
      const auto source = next_ping();
      if (!source) return;
      if (!buffer) buffer = allocate_for(*source);
      require_same_size(*source);
      std::ranges::fill(buffer->bytes, 0xff);
      read_.time([&] { link_.read(*buffer, *source); });
      verify(buffer->bytes);

      phase_ = &write_;
      link_.send({});
      const PingMessage sink = link_.receive();
      require_same_size(sink);
      write_.time([&] { link_.write(*buffer, sink); });
      link_.send({});
    }
    next_ping();  // Hanging up at once could overtake the last go-ahead.
  }

  // Runs one of the two sides, and files what came of it.
  void judge(const std::function<void()>& side) {
    try {
      side();
      read_.result.verdict = write_.result.verdict = Verdict::pass;
    } catch (const TransferFailed& failure) {
      phase_->result.verdict = Verdict::fail;
      phase_->result.findings.push_back({.symptom = "transfer failed",
                                         .request = request(phase_->operation),
                                         .object = link_.peer(),
                                         .expected = failure.expected,
                                         .actual = failure.what()});
    } catch (const Interrupted& interruption) {
      results_.incomplete = interruption.what();
      phase_->result.reason = interruption.what();
    } catch (const CouldNotTest& problem) {
      phase_->result.reason = fmt::format("{}: {}{}", request(phase_->operation), problem.what(),
                                          done_ == 0 ? advice_ : "");
    }
    file_results();
  }

 private:
  void offer(Phase& phase, const PingLink::Buffer& buffer) {
    phase_ = &phase;
    phase.time([&] {
      link_.send(buffer.offer);
      link_.receive();
    });
  }

  // Nothing once the client has finished, which it says by leaving.
  std::optional<PingMessage> next_ping() {
    try {
      return link_.receive();
    } catch (const PeerLeft&) {
      if (done_ == 0) throw;
      return std::nullopt;
    }
  }

  PingLink::Buffer allocate_for(const PingMessage& source) {
    size_ = source[PingMessage::length];
    if (size_ == 0 || size_ > max_ping_size) {
      throw TransferFailed(fmt::format("a buffer of 1 to {} bytes", max_ping_size),
                           count_of(size_, "byte"));
    }
    return link_.allocate(size_, PingLink::Access::local);
  }

  void require_same_size(const PingMessage& offered) const {
    if (offered[PingMessage::length] == size_) return;
    throw TransferFailed(fmt::format("a buffer of {} bytes, like the first", size_),
                         count_of(offered[PingMessage::length], "byte"));
  }

  void verify(ByteView arrived) {
    constexpr size_t findings_kept = 10;
    constexpr size_t bytes_shown = 8;
    const Bytes sent = ping_payload(done_, size_);
    const size_t at = std::ranges::mismatch(sent, arrived).in1 - sent.begin();
    if (at == size_ || ++damaged_ > findings_kept) return;
    const auto excerpt = [&](ByteView bytes) {
      return fmt::format("{} at byte {}",
                         to_hex(bytes.subspan(at, std::min(bytes_shown, size_ - at))), at);
    };
    payload_.findings.push_back({.symptom = "payload differs",
                                 .request = request("payload"),
                                 .object = link_.peer(),
                                 .expected = excerpt(sent),
                                 .actual = excerpt(arrived)});
  }

  std::string request(std::string_view what) const {
    return fmt::format("{} of ping {}", what, done_ + 1);
  }

  void file_results() {
    const bool finished = phase_->result.verdict == Verdict::pass;
    if (finished) payload_.verdict = Verdict::pass;
    if (damaged_ > 0) payload_.verdict = Verdict::fail;
    for (CaseResult* result : {&payload_, &read_.result, &write_.result}) {
      if (result->verdict == Verdict::error && result->reason.empty()) {
        result->verdict = Verdict::skipped;
        result->reason = fmt::format("the exchange ended in ping {}", done_ + 1);
      }
      results_.cases.push_back(*result);
    }
    if (done_ == 0) return;
    results_.notes.push_back(fmt::format("{} of {} with {}, {} damaged", count_of(done_, "ping"),
                                         count_of(size_, "byte"), link_.peer(), damaged_));
    for (Phase* phase : {&read_, &write_}) results_.notes.push_back(phase->latency());
  }

  PingLink& link_;
  Results& results_;
  Phase read_{"RDMA READ", {read_check}};
  Phase write_{"RDMA WRITE", {write_check}};
  CaseResult payload_{payload_check};
  Phase* phase_ = &read_;
  std::string advice_;
  size_t size_ = 0;
  unsigned done_ = 0;
  size_t damaged_ = 0;
};

}  // namespace

void ping_as_client(PingLink& link, unsigned count, size_t size, Results& results) {
  Exchange exchange(link, results);
  exchange.judge([&] { exchange.as_client(count, size); });
}

void ping_as_server(PingLink& link, unsigned count, Results& results) {
  Exchange exchange(link, results);
  exchange.judge([&] { exchange.as_server(count); });
}

}  // namespace ibconform
