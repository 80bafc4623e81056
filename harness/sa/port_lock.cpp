#include "harness/sa/port_lock.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "harness/base/interrupt.h"

namespace ibconform {

// An abstract socket name needs no folder that every user can write to.
PortLock::PortLock(const std::string& name)
    : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  using namespace std::chrono_literals;
  sockaddr_un address{.sun_family = AF_UNIX};
  ("ibconform-" + name).copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const auto give_up = std::chrono::steady_clock::now() + 60s;
  while (bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    if (interrupted() || std::chrono::steady_clock::now() > give_up) {
      close(socket_);
      if (interrupted()) throw Interrupted();
      throw CouldNotTest("another run on this port has been testing subscriptions for a minute");
    }
    std::this_thread::sleep_for(2ms);
  }
}

PortLock::~PortLock() { close(socket_); }

}  // namespace ibconform
