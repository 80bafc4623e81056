// What a finding is about, and which changes of the fabric excuse it. No I/O.
#pragma once

#include "harness/fabric/weather_watch.h"
#include "harness/results/results.h"

namespace ibconform {

// What is wrong with one object. A finding has one for each object that it names.
struct Mismatch {
  std::string sign;  // The same in each attempt that has it.
  std::vector<Lid> lids;
  std::vector<Guid> guids;
  bool dealt_out_by_sweeps = false;  // Two sweeps can change it and put it back, unseen.

  // The base LIDs of the ports that it names.
  std::set<Lid> ports(const Motion& motion) const;
};

std::vector<Mismatch> mismatches_of(const Finding& finding, Level level);

// What one attempt at a case rested on, and what went on meanwhile.
struct Circumstances {
  Level level = Level::read;
  Layouts consulted;
  Weather weather;

  bool read_routes() const;
  // Other hosts change these at any time, with or without a sweep.
  bool read_registrations() const;
};

// From none to the most direct.
enum class Excuse {
  none,
  outage,     // The SA restarted or moved.
  tables,     // It names no port, or only what the case wrote, and some port has changed.
  routes,     // It rests on forwarding tables, which a port's move or a join has changed.
  altered,    // A record of a port that it names has new contents.
  its_cable,  // It names only switches, and a port of one has come, gone or changed state.
  its_port,   // A port that it names has come, gone or changed state.
};

// Only a change since the tables of that attempt were read is an excuse.
Excuse excuse_for(const Mismatch& mismatch, const Circumstances& attempt, const Motion& motion);

// When a port that it names last came, went or changed state.
Clock::time_point last_move_of(const Mismatch& mismatch, const Motion& motion);

// Whether a change that the watch has not seen yet could be its cause.
bool rests_on_others(const Mismatch& mismatch, const Circumstances& attempt, const Motion& motion);

}  // namespace ibconform
