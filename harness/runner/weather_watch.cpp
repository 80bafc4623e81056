#include "harness/runner/weather_watch.h"

#include <thread>

namespace ibconform {
namespace {

constexpr Milliseconds settling_time{100};
constexpr unsigned most_settling_tries = 3;
constexpr size_t most_early_looks = 60;
constexpr size_t most_early_bytes = 10'000'000;

}  // namespace

WeatherWatch::WeatherWatch(Fabric& fabric) : fabric_(fabric), last_(read()) {}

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
  return reading;
}

bool WeatherWatch::active_since_last(const Reading& now) const {
  return !now.activity || now.activity != last_.activity || now.outages != last_.outages;
}

// A host takes its link with it. An SA that drops a record now and then changes one table only.
bool WeatherWatch::refresh() {
  const auto sizes = [this]() -> std::optional<std::pair<size_t, size_t>> {
    try {
      return {{fabric_.all<NodeRecord>().size(), fabric_.all<LinkRecord>().size()}};
    } catch (const CouldNotTest&) {
      return std::nullopt;
    }
  };
  const auto before = sizes();
  const bool changed = fabric_.refresh();
  const auto after = sizes();
  hosts_churn_ |=
      before && after && before->first != after->first && before->second != after->second;
  return changed;
}

bool WeatherWatch::worth_a_look() {
  return looks_ < most_early_looks && bytes_spent_ < most_early_bytes && active_since_last(read());
}

void WeatherWatch::pause_if_active() {
  if (active_since_last(read())) std::this_thread::sleep_for(settling_time);
}

Weather WeatherWatch::look(bool only_if_active) {
  // The next spell starts before the tables are fetched, and this one ends after.
  Reading start = read();
  if (only_if_active && !active_since_last(start)) return {};
  const Traffic& traffic = fabric_.client().traffic();
  const size_t bytes_before = traffic.reply_bytes;
  bool changed = refresh();
  Reading end = read();
  unsigned tries = 0;
  // Tables that were fetched in the middle of a sweep are half of one fabric and half of another.
  for (bool settled = !changed && end.activity == start.activity;
       !settled && tries++ < most_settling_tries;) {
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
  const Weather weather{changed, active_since_last(end), restarted || end.outages != last_.outages,
                        hosts_churn_};
  last_ = start;
  return weather;
}

}  // namespace ibconform
