#include "tools/ibconform/cli/wait_ready.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>
#include <typeinfo>
#include <utility>

#include "harness/base/interrupt.h"
#include "harness/fabric/readiness.h"

namespace ibconform {
namespace {

constexpr double longest_wait = 86'400;

// A recorded SM that is not active, or with `or_missing` not there, where that would be a finding.
std::optional<std::string> awaited_sm(const Inventory& record, const DiffOptions& accepted,
                                      const std::vector<SurveyedSm>& sms, bool or_missing) {
  if (!record.sms) return std::nullopt;
  for (const RecordedSm& sm : *record.sms) {
    const auto now = std::ranges::find(sms, sm.port_guid, &SurveyedSm::guid);
    const bool is_listed = now != sms.end() && now->listed;
    if (sm.state == SmState::inactive || (is_listed && now->state != SmState::inactive)) continue;
    if (!is_listed && !or_missing) continue;
    // Without --allow-failover, a new master is a finding whether or not the old one returns.
    if (sm.state == SmState::master && !accepted.allow_failover) continue;
    Inventory without_it = record;
    std::erase_if(*without_it.sms,
                  [&](const RecordedSm& each) { return each.port_guid == sm.port_guid; });
    for (const Change& change : diff_inventories(record, without_it, accepted).changes) {
      if (change.kind != ChangeKind::sm_changed || change.standing != Standing::finding) continue;
      return fmt::format("the SM at {} is {}", change.items.front().object,
                         is_listed ? "not active" : "missing");
    }
  }
  return std::nullopt;
}

class SmAwaited : public CouldNotTest {
  using CouldNotTest::CouldNotTest;
};

// Looks at the fabric twice, and gives a busy SM most of the time in between to itself.
std::unique_ptr<Session> open_if_settled(const WaitReady& wait, const ConnectionFlags& connection,
                                         Level level, Clock::time_point deadline) {
  const Clock::time_point start = Clock::now();
  std::unique_ptr<Session> session = connection.open(level);
  const std::vector<SurveyedSm> sms = survey_sms(session->fabric, AskSms::all);
  auto obstacle = why_not_ready(session->fabric, sms);
  // The comparison would not see this one while the master still lists it as a standby.
  if (!obstacle && wait.record) obstacle = awaited_sm(*wait.record, *wait.accepted, sms, false);
  const auto awaited = !obstacle && wait.record && Clock::now() < deadline
                           ? awaited_sm(*wait.record, *wait.accepted, sms, true)
                           : std::nullopt;
  const Clock::time_point now = Clock::now();
  const Clock::time_point next =
      now + std::clamp<Clock::duration>(4 * (now - start), Milliseconds(1000), Milliseconds(5000));
  std::this_thread::sleep_until(obstacle || awaited ? std::min(next, deadline) : next);
  if (obstacle) throw CouldNotTest(*obstacle);
  if (awaited) throw SmAwaited(*awaited);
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
  const auto deadline =
      Clock::now() + std::chrono::ceil<Milliseconds>(std::chrono::duration<double>(seconds));
  for (std::string last_said;; std::this_thread::sleep_for(Milliseconds(500))) {
    try {
      return open_if_settled(*this, connection, level, deadline);
    } catch (const KeyProblem&) {
      throw;  // Each try of a wrong key is an alarm at the SM.
    } catch (const Interrupted&) {
      throw;
    } catch (const CouldNotTest& obstacle) {
      const std::string_view reason = obstacle.what();
      if (Clock::now() >= deadline && typeid(obstacle) != typeid(SmAwaited)) {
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
