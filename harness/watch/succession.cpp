#include "harness/watch/succession.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/fabric/sm_survey.h"

namespace ibconform::watching {
namespace {

using Sm = SmInfoRecord;

// The master asks the others for their state at each sweep, which by default is every 10 seconds.
constexpr double stuck_after = 15;

// OpenSM counts the SMPs that it has sent since it started. An SM that had only just started may
// be outdone by its next life, so only a count that has hardly moved proves that there was none.
bool has_run_on(const Sm& before, const Sm& now) {
  return before[Sm::guid] == now[Sm::guid] && now[Sm::act_count] >= before[Sm::act_count] &&
         now[Sm::act_count] - before[Sm::act_count] <= before[Sm::act_count] / 8;
}

}  // namespace

std::vector<TimelineEvent> Succession::take(std::span<const Sm> sms, Lid own_sm, Span reading) {
  std::vector<TimelineEvent> news;
  const Sm* master = nullptr;
  for (const Sm& sm : sms) {
    if (sm[Sm::state] == SmState::master && (!master || sm[Sm::lid] == own_sm)) master = &sm;
  }
  if (master) follow_master(*master, reading, news);
  for (const Sm& sm : sms) {
    if (&sm != master) follow_other(sm, reading.to, news);
  }
  for (auto& [guid, manager] : managers_) {
    const auto is_it = [wanted = guid](const Sm& sm) { return sm[Sm::guid] == wanted; };
    if (!manager.state || std::ranges::any_of(sms, is_it)) continue;
    manager.state.reset();
    news.push_back({reading.to, "sm_left", fmt::format("The SM at {} is gone", roster_.port(guid)),
                    Verdict::warning});
  }
  read_ = true;
  return news;
}

void Succession::follow_master(const Sm& master, Span reading, std::vector<TimelineEvent>& news) {
  const std::string name = roster_.port(master[Sm::guid]).text();
  if (!master_) {
    first_master_ = master[Sm::guid];
    reigns_.push_back({reading.from, name});
    news.push_back({reading.to, "master", "The master is " + name});
  } else if ((*master_)[Sm::guid] != master[Sm::guid]) {
    roster_.troubles().confirm_within({master_seen_, reading.to});
    news.push_back({reading.to, "master_changed",
                    fmt::format("The master changed from {} to {}", reigns_.back().master, name),
                    Verdict::warning});
    reigns_.push_back({reading.from, name});
  } else if (master[Sm::act_count] < (*master_)[Sm::act_count]) {
    roster_.troubles().confirm_within({master_seen_, reading.to});
    news.push_back(
        {reading.to, "master_restarted", "The master has restarted at " + name, Verdict::warning});
  }
  roster_.troubles().settle(reading.from, master_ && has_run_on(*master_, master));
  master_ = master;
  master_seen_ = reading.from;
  managers_[master[Sm::guid]] = {master[Sm::lid], SmState::master, master[Sm::priority]};
}

void Succession::follow_other(const Sm& sm, double now, std::vector<TimelineEvent>& news) {
  Manager& known = managers_[sm[Sm::guid]];
  const SmState state = sm[Sm::state];
  const Subject name = roster_.port(sm[Sm::guid]);
  const bool is_new = !known.state;
  if (known.state != state || known.priority != sm[Sm::priority]) {
    known = {sm[Sm::lid], state, sm[Sm::priority], now};
    const std::string how = fmt::format("{}, with priority {}", name, known.priority);
    if (state == SmState::master) {
      news.push_back({now, "second_master", "A second master is at " + how, Verdict::fail});
    } else if (state == SmState::standby) {
      news.push_back({now, read_ ? "standby_appeared" : "standby",
                      (is_new && read_ ? "A standby appeared at " : "A standby is at ") + how,
                      read_ ? Verdict::pass : Verdict::known});
    } else {
      news.push_back({now, "sm_" + to_text(state),
                      fmt::format("An SM is {} at {}", to_text(state), how), Verdict::warning});
    }
  }
  known.lid = sm[Sm::lid];
  if (state < SmState::standby && now - known.since >= stuck_after &&
      !std::exchange(known.called_stuck, true)) {
    news.push_back({now, "standby_stuck",
                    fmt::format("The SM at {} is stuck: it has been {} for {:.0f} s", name,
                                to_text(state), now - known.since),
                    Verdict::fail});
  }
}

bool Succession::is_listed(Lid lid) const {
  return std::ranges::any_of(
      managers_, [&](const auto& entry) { return entry.second.state && entry.second.lid == lid; });
}

std::vector<TimelineEvent> Succession::take_ports_with_an_sm(std::span<const PortInfoRecord> ports,
                                                             double now) {
  std::vector<TimelineEvent> news;
  auto before = std::exchange(unlisted_, {});
  for (const PortInfoRecord& port : ports) {
    const Lid lid = port[PortInfoRecord::lid];
    const bool has_an_sm = (port[PortInfoRecord::capability_mask] & port_capability::is_sm) != 0;
    if (!read_ || !has_an_sm || is_listed(lid) || unlisted_.contains(lid)) continue;
    // An SM that has just started is in one table before it is in the other.
    if ((unlisted_[lid] = before[lid] + 1) != 2) continue;
    news.push_back({now, "sm_unlisted",
                    fmt::format("The master does not list the SM at {}, which is hung or a second "
                                "master",
                                roster_.port(lid)),
                    Verdict::fail});
  }
  return news;
}

size_t Succession::standbys() const {
  return std::ranges::count_if(
      managers_, [](const auto& entry) { return entry.second.state == SmState::standby; });
}

std::vector<Finding> Succession::findings() const {
  std::vector<Finding> found;
  for (const auto& [guid, manager] : managers_) {
    const bool is_the_master = master_ && guid == (*master_)[Sm::guid];
    if (manager.state == SmState::standby || (is_the_master && manager.state == SmState::master))
      continue;
    Finding finding{
        .object = roster_.port(guid),
        .expected = "standby",
        .actual = manager.state ? to_text(*manager.state) : "no entry in the master's list of SMs",
        .advisory = manager.state != SmState::master};
    if (manager.state == SmState::master) {
      finding.symptom = "a second master";
      finding.remedy = "Read both SMs' logs for a handover that failed, and stop one of them.";
    } else if (manager.state) {
      finding.symptom = "an SM is stuck short of standby";
      finding.remedy = "It could not take over. Read its log, and restart it.";
    } else {
      finding.symptom = "an SM has gone";
      finding.remedy = "If it was stopped for the work, start it again before you stop another.";
    }
    found.push_back(std::move(finding));
  }
  for (const auto& [lid, readings] : unlisted_) {
    if (is_listed(lid)) continue;
    found.push_back(
        {.symptom = "an SM that the master does not list",
         .object = roster_.port(lid),
         .expected = "standby",
         .actual = "hung, or a second master",
         .advisory = true,
         .remedy = std::string("`ibconform run --filter 'fabric.master.*'` asks it which. ") +
                   rival_sm_remedy});
  }
  return found;
}

}  // namespace ibconform::watching
