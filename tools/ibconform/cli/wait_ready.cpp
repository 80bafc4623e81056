#include "tools/ibconform/cli/wait_ready.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "harness/base/interrupt.h"
#include "harness/fabric/readiness.h"
#include "tools/ibconform/cli/obstacles.h"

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

class Gate {
 public:
  Gate(const WaitReady& wait, const ConnectionFlags& connection, Level level)
      : wait_(wait), connection_(connection), level_(level) {}

  std::unique_ptr<Session> open_at_once() const {
    std::unique_ptr<Session> session = connection_.open(level_);
    const std::vector<SurveyedSm> sms = survey_sms(session->fabric, AskSms::doubtful);
    if (const auto wrong = expected_.judge(session->fabric, sms, true)) throw WrongMaster(*wrong);
    const bool is_proven = std::ranges::count(sms, SmState::master, &SurveyedSm::state) == 1 &&
                           std::ranges::none_of(sms, &SurveyedSm::is_rival);
    if (is_proven) return session;
    throw CouldNotTest(why_sms_are_not_ready(session->fabric, sms).value_or("no SM is master"));
  }

  // Looks at the fabric twice, and gives a busy SM most of the time in between to itself.
  std::unique_ptr<Session> open_if_settled(Clock::time_point deadline, bool last_look) {
    World& world = *connection_.world;
    const Clock::time_point start = world.now();
    std::unique_ptr<Session> session = connection_.open(level_);
    const auto obstacle = obstacle_in(session->fabric, last_look);
    const Clock::time_point now = world.now();
    const Clock::time_point next =
        now +
        std::clamp<Clock::duration>(4 * (now - start), Milliseconds(1000), Milliseconds(5000));
    world.sleep_until(obstacle ? std::min(next, deadline) : next);
    if (obstacle) throw CouldNotTest(*obstacle);
    if (session->fabric.refresh()) throw CouldNotTest("the fabric is still changing");
    if (const auto& stuck = ports_.passed_over())
      fmt::print(stderr, "Going on, though {}\n", *stuck);
    return session;
  }

 private:
  // At the last look, what the command itself will report is no obstacle.
  std::optional<std::string> obstacle_in(Fabric& fabric, bool last_look) {
    const std::vector<SurveyedSm> sms = survey_sms(fabric, AskSms::all);
    const auto of_ports = ports_.obstacle(fabric, last_look);
    if (const auto wrong =
            wait_.master.empty() ? std::nullopt : expected_.judge(fabric, sms, last_look)) {
      if (last_look) throw WrongMaster(*wrong);
      return wrong->what();
    }
    if (auto of_sms = why_sms_are_not_ready(fabric, sms)) return of_sms;
    if (of_ports || !wait_.record) return of_ports;
    // The comparison would not see an inactive one while the master still lists it as a standby.
    if (auto of_sm = awaited_sm(*wait_.record, *wait_.accepted, sms, !last_look)) return of_sm;
    if (last_look || wait_.accepted->ignored.contains(ChangeClass::groups)) return std::nullopt;
    return hosts_.obstacle(fabric, *wait_.record);
  }

  const WaitReady& wait_;
  const ConnectionFlags& connection_;
  Level level_;
  ExpectedMaster expected_{wait_.master, read_name_map(connection_.name_map), wait_.record};
  RejoiningHosts hosts_;
  StuckPorts ports_{wait_.record,
                    wait_.only_compares && !wait_.accepted->ignored.contains(ChangeClass::links)};
};

}  // namespace

void WaitReady::declare(Flags& flags) {
  flags.add("--wait-ready", seconds, "First wait this long for one master SM and a settled fabric")
      .value_name("SECONDS")
      .between(0, longest_wait);
  flags.add("--expect-master", master, "Fail unless the SM on this node is master, or becomes so")
      .value_name("NODE")
      .not_empty();
}

std::unique_ptr<Session> WaitReady::open(const ConnectionFlags& connection, Level level) const {
  if (!is_asked_for()) return connection.open(level);
  if (connection.replay && seconds > 0)
    throw UsageError("--wait-ready is for the live fabric: a bundle has nothing to wait for");
  Gate gate(*this, connection, level);
  if (!(seconds > 0)) return gate.open_at_once();
  World& world = *connection.world;
  const auto deadline =
      world.now() + std::chrono::ceil<Milliseconds>(std::chrono::duration<double>(seconds));
  for (std::string last_said;; world.sleep_for(Milliseconds(500))) {
    const bool last_look = world.now() >= deadline;
    try {
      return gate.open_if_settled(deadline, last_look);
    } catch (const KeyProblem&) {
      throw;  // Each try of a wrong key is an alarm at the SM.
    } catch (const Interrupted&) {
      throw;
    } catch (const CouldNotTest& obstacle) {
      const std::string_view reason = obstacle.what();
      // One more look at a silent SA would only overrun the time.
      const bool is_silent = dynamic_cast<const NoAnswer*>(&obstacle) != nullptr;
      if (last_look || (is_silent && world.now() >= deadline)) {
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
