#include <thread>

#include "harness/base/errors.h"
#include "harness/transport/port_wrappers.h"

namespace ibconform {
namespace {

class LastingPort : public MadPort {
 public:
  LastingPort(std::unique_ptr<MadPort> port, std::function<std::unique_ptr<MadPort>()> reopen)
      : port_(std::move(port)), reopen_(std::move(reopen)), local_(port_->local()) {}

  const LocalPort& local() const override { return local_; }
  bool listen_for_reports() override { return false; }

  void refresh() override {
    closing_on_failure([&] {
      if (!port_) port_ = reopen_();
      port_->refresh();
      local_ = port_->local();
    });
  }

  void send(ByteView mad, Milliseconds timeout) override {
    if (port_) closing_on_failure([&] { port_->send(mad, timeout); });
  }

  std::optional<Arrival> receive(Milliseconds wait) override {
    std::optional<Arrival> arrival;
    if (port_) closing_on_failure([&] { arrival = port_->receive(wait); });
    if (!port_) std::this_thread::sleep_for(wait);
    return arrival;
  }

 private:
  void closing_on_failure(const std::function<void()>& action) {
    try {
      action();
    } catch (const CouldNotTest&) {
      // A driver cannot finish unloading while its device is open.
      port_.reset();
    }
  }

  std::unique_ptr<MadPort> port_;
  std::function<std::unique_ptr<MadPort>()> reopen_;
  LocalPort local_;
};

}  // namespace

std::unique_ptr<MadPort> lasting(std::unique_ptr<MadPort> port,
                                 std::function<std::unique_ptr<MadPort>()> reopen) {
  return std::make_unique<LastingPort>(std::move(port), std::move(reopen));
}

}  // namespace ibconform
