// What `watch` saw. Times are in seconds since it started, and all text is safe to print.
#pragma once

#include <array>
#include <chrono>
#include <optional>

#include "harness/results/results.h"

namespace ibconform {

struct Span {
  double from = 0;
  double to = 0;

  bool overlaps(Span other) const { return from <= other.to && other.from <= to; }
};

// A stretch in which the SA served no query.
struct Outage {
  double start = 0;
  double seconds = 0;
  bool ended = false;
  double own_port_down = 0;   // The part of it in which this host could not have heard the SA.
  bool only_held_up = false;  // The SA then answered what it had been asked, so it forgot nothing.
};

struct TimelineEvent {
  double at = 0;
  std::string kind;  // For scripts: "sa_silent".
  std::string text;
  Verdict tone = Verdict::known;
};

struct Reign {
  double start = 0;
  std::string master;
};

enum class Watched { nodes, groups, memberships, services, subscriptions, pkeys };
inline constexpr std::array all_watched = {Watched::nodes,         Watched::groups,
                                           Watched::memberships,   Watched::services,
                                           Watched::subscriptions, Watched::pkeys};

// Something that was there, and was not at the last reading. For `pkeys`, that is a port's table.
struct Absence {
  enum class Fate {
    lost,           // It went when the SM was disturbed, or is of a kind that should stay.
    with_its_port,  // Its port has not come back either.
    on_demand,      // A send-only membership, which a host makes again when it next sends.
    short_lived,    // It had only just come, so its owner may have been done with it.
    left,           // It went while nothing was amiss.
    expired,        // Its lease may have run out.
  };

  Watched kind;
  Fate fate;
  Subject what;        // For a membership, the group.
  Subject member;      // Of a membership.
  double since = 0;    // When it went, as well as that can be told.
  double noticed = 0;  // The end of the first reading that lacked it.
  std::vector<PKey> pkeys_before;
  std::vector<PKey> pkeys_after;

  bool is_a_loss() const { return fate == Fate::lost || fate == Fate::with_its_port; }
  Subject name() const { return member.empty() ? what : member + " in " + what; }
};

struct Headcount {
  double at = 0;
  size_t count = 0;
};

struct Timeline {
  std::chrono::system_clock::time_point started;
  double seconds = 0;
  bool ready = false;  // Everything has had its first reading.
  bool finished = false;
  bool sa_answers = false;
  std::optional<double> max_outage;
  std::vector<Outage> outages;
  std::vector<Span> blind_spells;  // This program was held up.
  std::vector<TimelineEvent> events;
  size_t events_left_out = 0;  // The oldest, of a very long watch.
  std::vector<Reign> reigns;
  size_t standbys = 0;
  // By Watched: the first count and each change. Empty for what was never read.
  std::array<std::vector<Headcount>, all_watched.size()> headcounts;
  std::vector<Absence> absences;

  // "2026-01-31T23:59:59.9Z".
  std::string utc_at(double at) const;
  // What went with its port is counted once, as that node.
  size_t losses_of(Watched kind) const;
};

std::string to_text(Watched kind);
std::string to_text(Absence::Fate fate);
// "11.0 s, from 23:59:59.9Z", and whatever qualifies that.
std::string describe(const Timeline& timeline, const Outage& outage);

}  // namespace ibconform
