#include "harness/runner/weather_watch.h"

#include <thread>

namespace ibconform {
namespace {

// Lets a sweep of a small change finish, so that the fresh tables are not half of one.
constexpr Milliseconds settling_time{150};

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

Weather WeatherWatch::look(bool only_if_active) {
  const auto active_by = [this](const Reading& now) {
    return !now.activity || now.activity != last_.activity || now.outages != last_.outages;
  };
  const bool active = active_by(read());
  if (!active && only_if_active) return {};
  if (active) std::this_thread::sleep_for(settling_time);

  // The next spell starts before the tables are fetched, and this one ends after.
  const Reading start = read();
  const bool changed = fabric_.refresh();
  const Reading end = read();
  const bool restarted =
      end.activity && last_.activity && (end.sm != last_.sm || end.activity < last_.activity);
  const Weather weather{changed, active_by(end), restarted || end.outages != last_.outages};
  last_ = start;
  return weather;
}

}  // namespace ibconform
