#include "harness/runner/weather_watch.h"

#include <thread>

#include "harness/fabric/whole_tables.h"

namespace ibconform {
namespace {

constexpr Milliseconds settling_time{100};
// A sweep stands still for this long while it waits for a node that has gone.
constexpr Milliseconds longest_lull{1000};
constexpr unsigned most_settling_tries = 3;
constexpr size_t most_early_looks = 60;
constexpr size_t most_early_bytes = 10'000'000;

}  // namespace

WeatherWatch::WeatherWatch(Fabric& fabric, Motion& motion)
    : fabric_(fabric), motion_(motion), last_(read()) {}

WeatherWatch::Reading WeatherWatch::read() {
  Client& client = fabric_.client();
  Reading reading;
  try {
    const auto reply =
        client.get(Query<SmInfoRecord>().where(SmInfoRecord::lid, client.local().sm_lid));
    reading.sm = reply.record()[SmInfoRecord::guid];
    if (reply.ok()) reading.activity = reply.record()[SmInfoRecord::act_count];
  } catch (const SaSilent&) {
    throw;
  } catch (const NoAnswer&) {
    // Then the SM counts as active. The checks of SMInfoRecord say what is wrong.
  } catch (const MalformedReply&) {
  }
  reading.outages = client.traffic().outages;
  reading.own_changes = client.traffic().membership_changes;
  return reading;
}

bool WeatherWatch::active_since_last(const Reading& now) const {
  return !now.activity || now.activity != last_.activity || now.outages != last_.outages;
}

// Keeping watch takes an SMP for each switch, and a sweep several for each node.
bool WeatherWatch::swept_since_last(const Reading& now) {
  if (!now.activity || !last_.activity || !fabric_.fetched(NodeRecord::layout)) return false;
  if (*now.activity - *last_.activity <= 2 * fabric_.all<NodeRecord>().size()) return false;
  // Our own joins cost as many, but they are over when they are answered.
  if (now.own_changes == last_.own_changes) {
    last_sweep_ = Clock::now();
    swept_in_the_run_ = true;
  }
  return true;
}

bool WeatherWatch::sweep_may_go_on() const {
  return last_sweep_ && Clock::now() < *last_sweep_ + longest_lull;
}

void WeatherWatch::observe() {
  // Without an SMP nothing can have changed, whatever a faulty SA says.
  if (motion_.readings() > 0 && !ever_active_) return;
  try {
    motion_.observe(fabric_.all<NodeRecord>(), fabric_.all<PortInfoRecord>(),
                    fabric_.all<LinkRecord>());
  } catch (const CouldNotTest&) {
    // The checks say what is wrong with the tables.
  }
}

bool WeatherWatch::refresh() {
  if (motion_.readings() == 0) observe();
  const bool changed = fabric_.refresh();
  ever_active_ = ever_active_ || active_since_last(read());
  observe();
  return changed;
}

bool WeatherWatch::worth_a_look() {
  return looks_ < most_early_looks && bytes_spent_ < most_early_bytes && active_since_last(read());
}

void WeatherWatch::pause_if_active() {
  if (!sweep_may_go_on() && !active_since_last(read())) return;
  std::this_thread::sleep_for(std::min(settling_time * (1 << pauses_), longest_lull));
  if (sweep_may_go_on()) pauses_ = std::min(pauses_ + 1, 4U);
}

void WeatherWatch::take_last_look() {
  if (!swept_since_last(read())) return;
  ever_active_ = true;
  if (motion_.readings() == 0) observe();
  // Past the fabric's own tables, which the reports go on to use.
  try {
    const Table nodes = fetch_whole_table(fabric_, NodeRecord::layout);
    const Table ports = fetch_whole_table(fabric_, PortInfoRecord::layout);
    const Table links = fetch_whole_table(fabric_, LinkRecord::layout);
    motion_.observe(nodes.as<NodeRecord>(), ports.as<PortInfoRecord>(), links.as<LinkRecord>());
  } catch (const CouldNotTest&) {
    // Every case has its verdict, and this would only have added a note.
  }
}

Weather WeatherWatch::look(bool only_if_active) {
  // In a shorter time than a lull, an SM in mid-sweep looks like one at rest.
  const Clock::time_point lull_over = began_ + longest_lull;
  if (!only_if_active && Clock::now() < lull_over && !active_since_last(read())) {
    std::this_thread::sleep_until(lull_over);
  }
  // The next spell starts before the tables are fetched, and this one ends after.
  Reading start = read();
  if (only_if_active && !active_since_last(start) && !sweep_may_go_on()) return {};
  const Traffic& traffic = fabric_.client().traffic();
  const size_t bytes_before = traffic.reply_bytes;
  bool changed = refresh();
  Reading end = read();
  unsigned tries = 0;
  // Tables that were fetched in the middle of a sweep are half of one fabric and half of another.
  for (bool settled = !changed && end.activity == start.activity;
       !settled && tries++ < (motion_.seen() ? 1 : most_settling_tries);) {
    std::this_thread::sleep_for(settling_time);
    start = read();
    settled = !refresh();
    changed = changed || !settled;
    end = read();
  }
  ++looks_;
  bytes_spent_ += traffic.reply_bytes - bytes_before;

  const bool restarted =
      end.activity && last_.activity && (end.sm != last_.sm || end.activity < last_.activity);
  const bool swept = swept_since_last(end) || sweep_may_go_on();
  if (swept) motion_.note_sweep();
  const Weather weather{.tables_changed = changed,
                        .sm_was_active = swept || active_since_last(end),
                        .sm_swept = swept,
                        .sa_was_away = restarted || end.outages != last_.outages};
  last_ = start;
  return weather;
}

}  // namespace ibconform
