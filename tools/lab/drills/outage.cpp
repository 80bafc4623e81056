#include "tools/lab/drills/outage.h"

#include <algorithm>
#include <span>

#include "tools/lab/sm/timers.h"

namespace ibconform::lab {
namespace {

double seconds_of(Clock::duration time) {
  return std::max(std::chrono::duration<double>(time).count(), 0.0);
}

}  // namespace

Outage::Outage(Lab& lab, OptionsOf site_options)
    : lab_(lab), site_options_(std::move(site_options)) {
  for (SubnetManager& sm : lab_.managers()) {
    before_[&sm] = {sm.terms(), sm.started() ? sm.pid() : 0};
  }
  for (const Island& island : islands_of(lab_)) before_[island.sms.front()].was_master = true;
  began_ = last_event_ = Clock::now();
}

void Outage::note_event(const Wiring::Work& work, Clock::time_point began) {
  last_event_ = Clock::now();
  if (!first_cut_ && !work.bounced.empty()) first_cut_ = began;
  for (const auto& [sm, before] : before_) {
    if (!before.was_master || master_gone_) continue;
    if (!sm->started() || sm->pid() != before.pid || work.bounced.contains(sm->setup.port)) {
      master_gone_ = began;
    }
  }
}

void Outage::note_usurper(const SubnetManager& heir, Clock::time_point since, bool sa_was_silent) {
  so_far_ += seconds_of(heir.takeover().up - (sa_was_silent ? heir.takeover().woke : since));
  if (sa_was_silent) so_far_ += seconds_to_notice(site_options_(heir));
  before_[&heir] = {heir.terms(), heir.pid(), true};
}

void Outage::note_silence(Clock::duration time) { so_far_ += seconds_of(time); }

bool Outage::has_rival(const Island& island) const {
  return std::ranges::any_of(std::span(island.sms).subspan(1), [&](const SubnetManager* sm) {
    return before_.at(sm).was_master || took_over(*sm);
  });
}

bool Outage::has_joined_masters() const {
  return std::ranges::any_of(islands_of(lab_), [&](const Island& island) {
    return before_.at(island.sms.front()).was_master && has_rival(island);
  });
}

// From when the master stopped or was cut off, unless a standby would have stepped in sooner.
double Outage::seconds_unserved(const Island& island, Clock::time_point until) const {
  const auto since = [&](std::optional<Clock::time_point> time) {
    return seconds_of(until - time.value_or(until));
  };
  for (const SubnetManager* standby : std::span(island.sms).subspan(1)) {
    if (!took_over(*standby) || !standby->takeover().after_silence) continue;
    return std::min(since(master_gone_ ? master_gone_ : first_cut_),
                    seconds_to_notice(site_options_(*standby)));
  }
  return since(master_gone_);
}

// Only its switch can tell it, which must know its LID. And only a master heeds a trap: an SM that
// has seen its port down is discovering.
double Outage::seconds_to_see_link(const SubnetManager& master, const Wiring::Work& work) const {
  const SmOptions options = site_options_(master);
  const PortAddress peer = *lab_.fabric().at(master.setup.port).peer;
  const bool is_told = options.is_on("sweep_on_trap") && !took_over(master) &&
                       lab_.fabric().owner(peer).is_switch() && !work.erased.contains(peer.node);
  return is_told ? 0 : static_cast<double>(options.number("sweep_interval"));
}

double Outage::seconds_of_last_sweep(const SubnetManager& master) const {
  const Clock::time_point end = took_over(master) ? master.takeover().up : Clock::now();
  return seconds_of(end - lab_.sm_traffic().discovery_before(master.setup.port, end));
}

double Outage::seconds_in(const Island& island, const Wiring::Work& work) const {
  const SubnetManager& master = *island.sms.front();
  const Takeover takeover = master.takeover();
  const double first_sweep = seconds_of(takeover.up - std::max(takeover.woke, began_));
  if (took_over(master) && takeover.after_silence && takeover.woke >= began_) {
    return seconds_to_notice(site_options_(master)) + first_sweep;
  }
  const bool is_back_by_itself = work.bounced.contains(master.setup.port) &&
                                 master.pid() == before_.at(&master).pid && !has_rival(island);
  if (is_back_by_itself) {
    return seconds_unserved(island, last_event_) + seconds_to_see_link(master, work) +
           seconds_of_last_sweep(master);
  }
  if (took_over(master)) return seconds_unserved(island, takeover.woke) + first_sweep;
  // A master that is handed another's part sweeps as a new one does, and answers nobody meanwhile.
  return has_rival(island) ? seconds_unserved(island, last_event_) + seconds_of_last_sweep(master)
                           : 0;
}

double Outage::seconds(const Wiring::Work& work) const {
  double longest = 0;
  for (const Island& island : islands_of(lab_)) {
    longest = std::max(longest, seconds_in(island, work));
  }
  return so_far_ + longest;
}

}  // namespace ibconform::lab
