// Prints the inventory that comes of a recording's answers: replay_snapshot RECORDING SA_KEY
#include <deque>
#include <fstream>
#include <iostream>

#include "harness/inventory/capture/capture.h"
#include "harness/inventory/formats/inventory_file.h"
#include "tests/kernel/recording.h"

namespace ibconform {
namespace {

LocalPort recorded_port(const std::string& folder) {
  const auto attribute = [&](const std::string& name) {
    std::string value;
    std::ifstream(folder + "/port/" + name) >> value;
    return value;
  };
  LocalPort port{.gid = parse_gid(attribute("gids/0")).value(),
                 .lid = static_cast<Lid>(std::stoul(attribute("lid"))),
                 .sm_lid = static_cast<Lid>(std::stoul(attribute("sm_lid")))};
  for (std::string key; !(key = attribute("pkeys/" + std::to_string(port.pkeys.size()))).empty();) {
    port.pkeys.push_back(static_cast<PKey>(std::stoul(key)));
  }
  return port;
}

class ReplayPort : public MadPort {
 public:
  explicit ReplayPort(const std::string& folder)
      : local_(recorded_port(folder)), recording_(folder + "/mads") {}

  const LocalPort& local() const override { return local_; }
  void refresh() override {}
  bool listen_for_reports() override { return false; }

  void send(ByteView request, Milliseconds) override {
    const auto exchange = recording_.play(request);
    if (!exchange) throw std::logic_error("not what the other host asked: " + to_hex(request));
    SaHeader::tid.write(replies_.emplace_back(exchange->reply), SaHeader::tid.read(request));
  }

  std::optional<Arrival> receive(Milliseconds) override {
    if (replies_.empty()) return std::nullopt;
    Arrival arrival{Arrival::Kind::reply, std::move(replies_.front())};
    replies_.pop_front();
    return arrival;
  }

 private:
  LocalPort local_;
  Recording recording_;
  std::deque<Bytes> replies_;
};

}  // namespace
}  // namespace ibconform

int main(int argc, char** argv) {
  using namespace ibconform;
  if (argc != 3) return 2;
  Client client(std::make_unique<ReplayPort>(argv[1]),
                {.key = std::stoull(argv[2], nullptr, 16), .timeout = std::chrono::minutes(1)});
  Fabric fabric(client, {});
  std::cout << inventory_json(capture_inventory(fabric));
}
