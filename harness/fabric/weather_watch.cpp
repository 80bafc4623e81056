#include "harness/fabric/weather_watch.h"

#include "harness/fabric/whole_tables.h"

namespace ibconform {
namespace {

constexpr size_t most_ports_probed = 32;  // For one reading of the tables.
constexpr Milliseconds least_patience{5000};
constexpr Milliseconds patience_for_each_port{1};

}  // namespace

WeatherWatch::WeatherWatch(Fabric& fabric)
    : fabric_(fabric),
      start_(take_pulse()),
      latest_(start_),
      since_(start_.time),
      quiet_since_(start_.time) {}

WeatherWatch::Pulse WeatherWatch::take_pulse() {
  Client& client = fabric_.client();
  Pulse pulse;
  if_answered([&] {
    const auto reply =
        client.get(Query<SmInfoRecord>().where(SmInfoRecord::lid, client.local().sm_lid));
    pulse.sm = reply.record()[SmInfoRecord::guid];
    if (reply.ok()) pulse.smps = reply.record()[SmInfoRecord::act_count];
  });
  pulse.time = fabric_.world().now();
  pulse.outages = client.traffic().outages;
  pulse.own_changes = client.traffic().membership_changes;
  return pulse;
}

bool WeatherWatch::busy_between(const Pulse& before, const Pulse& after) {
  // An SM that waits for a node that has gone sends four SMPs at a time, and that is work.
  constexpr double polls_at_once = 2;
  constexpr double polls_a_second = 4;
  const double seconds = std::chrono::duration<double>(after.time - before.time).count();
  return before.outages != after.outages || after.smps.value_or(0) - before.smps.value_or(0) >
                                                polls_at_once + polls_a_second * seconds;
}

Weather WeatherWatch::look() {
  const Clock::time_point asked = fabric_.world().now();
  const Pulse now = take_pulse();
  // An SM that routes sends no SMP, and keeps the answer waiting. One that has lost a node in
  // mid-sweep may send a single SMP after each timeout.
  if (busy_between(latest_, now) || now.time - asked > Weather::longest_lull / 2 ||
      (may_be_in_a_sweep_ && now.smps != latest_.smps)) {
    quiet_since_ = now.time;
    may_be_in_a_sweep_ = true;
  }
  if (now.time - quiet_since_ >= Weather::longest_lull) may_be_in_a_sweep_ = false;
  latest_ = now;
  // The change came before these tables, and is no excuse for what is wrong with them.
  for (const Lid lid : fabric_.take_altered()) motion_.note_altered(lid, start_.time);
  // In each sweep OpenSM lists the other SMs as inactive, until they have answered it again.
  if (busy_between(start_, now) && fabric_.fetched(SmInfoRecord::layout)) {
    for (const SmInfoRecord& sm : fabric_.all<SmInfoRecord>()) {
      if (sm[SmInfoRecord::guid] != now.sm) motion_.note_altered(sm[SmInfoRecord::lid], now.time);
    }
  }

  const size_t ports = fabric_.fetched(NodeRecord::layout)
                           ? fabric_.listed(NodeRecord::layout).size()
                           : motion_.end_port_count();
  // An SM whose count cannot be read may have done anything.
  const bool counted = now.smps && start_.smps;
  const bool away =
      now.outages != start_.outages || (counted && (now.sm != start_.sm || now.smps < start_.smps));
  // Keeping watch takes an SMP for each switch, and a sweep several for each node.
  const bool swept = counted && ports > 0 && *now.smps - *start_.smps > 2 * ports;
  swept_unasked_ = swept_unasked_ || (swept && now.own_changes == start_.own_changes);
  return {.since = since_,
          .now = now.time,
          .began_quietly = began_quietly_,
          .sm_was_active = away || !counted || now.smps != start_.smps,
          .sm_was_busy = away || busy_between(start_, now),
          .sm_swept = away || swept,
          .sa_was_away = away,
          .quiet = now.time - quiet_since_,
          .patience = least_patience + patience_for_each_port * static_cast<int64_t>(ports)};
}

Weather WeatherWatch::await_quiet(Clock::duration quiet, Clock::duration at_most) {
  const Clock::time_point deadline = fabric_.world().now() + at_most;
  for (;; fabric_.world().sleep_for(pause_between_looks)) {
    const Weather weather = look();
    if (weather.quiet >= quiet || weather.now >= deadline) return weather;
  }
}

void WeatherWatch::read_topology() {
  if_answered([this] {
    Motion::Tables tables{fabric_.all<NodeRecord>(), fabric_.all<PortInfoRecord>(),
                          fabric_.all<LinkRecord>()};
    tables.torn = look().sm_was_busy;
    motion_.observe(tables, fabric_.world().now());
  });
}

void WeatherWatch::keep_up() {
  if (!motion_.has_reading() && fabric_.fetched(PortInfoRecord::layout) &&
      fabric_.fetched(LinkRecord::layout))
    read_topology();
}

void WeatherWatch::probe(const std::set<Lid>& lids) {
  // Without an SMP nothing can have changed, whatever a faulty SA says.
  if (latest_.smps == start_.smps) return;
  if (!motion_.has_reading()) read_topology();
  Client& client = fabric_.client();
  for (const Lid lid : lids) {
    const bool known = probed_at_.contains(lid);
    if (known ? probed_at_[lid] == latest_.smps : probed_at_.size() >= most_ports_probed) continue;
    if (!motion_.has_reading() || lid == client.local().lid || motion_.history(lid).moved >= since_)
      continue;
    probed_at_[lid] = latest_.smps;
    if_answered([&] {
      const VirtualPorts& virtual_ports = fabric_.virtual_ports();
      if (virtual_ports.own_lids().contains(lid) || virtual_ports.share(lid)) return;
      const auto nodes = client.table(Query<NodeRecord>().where(NodeRecord::lid, lid));
      const auto ports = client.table(Query<PortInfoRecord>().where(PortInfoRecord::lid, lid));
      motion_.observe_at(lid, {nodes.records(), ports.records()}, fabric_.world().now());
    });
  }
}

Weather WeatherWatch::renew() {
  if (!motion_.has_reading() && look().sm_was_active) read_topology();
  const Weather past = look();
  start_ = latest_;
  began_quietly_ = past.quiet >= Weather::settling_time;
  probed_at_.clear();
  fabric_.renew();
  if (past.sm_was_active) read_topology();
  since_ = fabric_.world().now();
  if (past.sa_was_away || motion_.last_trunk_move() >= past.since) fabric_.doubt_all_routes();
  fabric_.doubt_routes(motion_.moved_since(past.since - past.patience));
  return past;
}

void WeatherWatch::take_last_look() {
  if (!look().sm_swept || motion_.last_move() != Motion::never) return;
  if (!motion_.has_reading()) read_topology();
  // Past the fabric's own tables, which the reports go on to use.
  if_answered([this] {
    const auto fetch = [this](const Layout& layout) {
      Table table = fetch_whole_table(fabric_, layout);
      return may_hold_virtual_ports(layout) && fabric_.virtual_ports().count() > 0
                 ? fabric_.virtual_ports().without(table)
                 : table;
    };
    const Table nodes = fetch(NodeRecord::layout);
    const Table ports = fetch(PortInfoRecord::layout);
    const Table links = fetch(LinkRecord::layout);
    motion_.observe({nodes.as<NodeRecord>(), ports.as<PortInfoRecord>(), links.as<LinkRecord>()},
                    fabric_.world().now());
  });
}

}  // namespace ibconform
