#include "tools/ibconform/cli/wait_ready.h"

#include <fmt/core.h>

#include <thread>
#include <utility>

#include "harness/base/interrupt.h"
#include "harness/fabric/readiness.h"

namespace ibconform {
namespace {

constexpr double longest_wait = 86'400;

// Looks at the fabric twice, and gives a busy SM most of the time in between to itself.
std::unique_ptr<Session> open_if_settled(const ConnectionFlags& connection, Level level) {
  const Clock::time_point start = Clock::now();
  std::unique_ptr<Session> session = connection.open(level);
  const auto obstacle = why_not_ready(session->fabric);
  session->fabric.all<NodeRecord>();
  const Clock::duration spent = Clock::now() - start;
  std::this_thread::sleep_for(
      std::clamp<Clock::duration>(4 * spent, Milliseconds(1000), Milliseconds(5000)));
  if (obstacle) throw CouldNotTest(*obstacle);
  if (session->fabric.refresh()) throw CouldNotTest("the fabric is still changing");
  return session;
}

}  // namespace

void WaitReady::declare(Flags& flags) {
  flags.add("--wait-ready", seconds, "First wait this long for one master SM and a settled fabric")
      .value_name("SECONDS")
      .between(0, longest_wait);
}

std::unique_ptr<Session> WaitReady::open(const ConnectionFlags& connection, Level level) const {
  if (!(seconds > 0)) return connection.open(level);
  const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
  for (std::string last_said;; std::this_thread::sleep_for(Milliseconds(500))) {
    try {
      return open_if_settled(connection, level);
    } catch (const KeyProblem&) {
      throw;  // Each try of a wrong key is an alarm at the SM.
    } catch (const Interrupted&) {
      throw;
    } catch (const CouldNotTest& obstacle) {
      const std::string_view reason = obstacle.what();
      if (Clock::now() >= deadline) {
        throw CouldNotTest(fmt::format("not ready after {} s: {}", seconds, reason));
      }
      const std::string first_line(reason.substr(0, reason.find('\n')));
      if (std::exchange(last_said, first_line) != first_line) {
        fmt::print(stderr, "Waiting: {}\n", first_line);
      }
    }
  }
}

}  // namespace ibconform
