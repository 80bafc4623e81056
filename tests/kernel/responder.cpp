// An SA on the guest's soft-RoCE port that gives recorded answers while a command runs.
//
//   responder MADS MOOD COMMAND...
//
// MOOD is calm, silent, or moody (a fifth of the requests get BUSY, and one is lost). What it did
// goes to the file `served`, a line for each event. It exits as the command does.
#include <endian.h>
#include <infiniband/umad.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "tests/kernel/recording.h"

namespace ibconform {
namespace {

constexpr size_t longest_request = 8192;

void require(bool worked, const std::string& step) {
  if (!worked) throw std::runtime_error(step + ": " + std::strerror(errno));
}

class Responder {
 public:
  Responder(const std::string& mads, std::string mood) : recording_(mads), mood_(std::move(mood)) {
    require(port_ >= 0, "open");
    umad_reg_attr claim{
        .mgmt_class = sa_class, .mgmt_class_version = sa_class_version, .rmpp_version = 1};
    for (const Method method : {Method::get, Method::set, Method::get_table,
                                Method::get_trace_table, Method::get_multi, Method::remove}) {
      claim.method_mask[0] |= bit(raw(method));
    }
    require(umad_register2(port_, &claim, &agent_) == 0, "register");
  }

  void serve_one() {
    Bytes umad(umad_size() + longest_request);
    int length = longest_request;
    if (umad_recv(port_, umad.data(), &length, 20) < 0) return;
    const ByteView mad = ByteView(umad).subspan(umad_size(), length);
    if (umad_status(umad.data()) != 0) return note("unacknowledged", mad);
    if (SaHeader::from(mad)[SaHeader::method] == Method::report_response) {
      return note("acknowledged", mad);
    }
    client_ = *umad_get_mad_addr(umad.data());
    answer(mad);
  }

 private:
  void answer(ByteView request) {
    ++requests_;
    if (mood_ == "silent" || (mood_ == "moody" && requests_ == 12)) return note("lost", request);
    if (mood_ == "moody" && requests_ % 5 == 0) {
      note("busy", request);
      return reply(request, refusal(request, Status::busy));
    }
    const auto exchange = recording_.play(request);
    if (!exchange) {
      note("unrecorded " + to_hex(request), request);
      return reply(request, refusal(request, Status::no_resources));
    }
    if (exchange->reply.empty()) return note("ignored", request);
    note("answered", exchange->reply);
    reply(request, exchange->reply);
    for (const Bytes& report : exchange->reports) send(report, 60'000);
  }

  static Bytes refusal(ByteView request, Status status) {
    Bytes mad(mad_size);
    std::copy_n(request.begin(), common_header_size, mad.begin());
    SaHeader::method.write(mad, response_to(SaHeader::method.read(mad)));
    SaHeader::status.write(mad, status);
    return mad;
  }

  void reply(ByteView request, Bytes mad) const {
    SaHeader::tid_high.write(mad, SaHeader::tid_high.read(request));
    SaHeader::tid.write(mad, SaHeader::tid.read(request));
    send(mad, 0);
  }

  void send(ByteView mad, int timeout_ms) const {
    Bytes umad(umad_size() + std::max(mad.size(), mad_size));
    *umad_get_mad_addr(umad.data()) = client_;
    umad_get_mad_addr(umad.data())->qkey = htobe32(0x8001'0000);
    std::memcpy(umad_get_mad(umad.data()), mad.data(), mad.size());
    require(umad_send(port_, static_cast<int>(agent_), umad.data(), static_cast<int>(mad.size()),
                      timeout_ms, 0) == 0,
            "send");
  }

  void note(const std::string& event, ByteView mad) {
    served_ << event << ' ' << to_text(SaHeader::method.read(mad)) << ' ' << mad.size() << '\n';
  }

  Recording recording_;
  std::string mood_;
  std::ofstream served_{"served"};
  int port_ = umad_open_port("rxe0", 1);
  uint32_t agent_ = 0;
  ib_mad_addr_t client_{};
  size_t requests_ = 0;
};

}  // namespace
}  // namespace ibconform

int main(int argc, char** argv) {
  if (argc < 4) return 125;
  ibconform::Responder responder(argv[1], argv[2]);
  pid_t command = 0;
  if (posix_spawnp(&command, argv[3], nullptr, nullptr, argv + 3, environ) != 0) return 127;
  int status = 0;
  while (waitpid(command, &status, WNOHANG) == 0) responder.serve_one();
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
