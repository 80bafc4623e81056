#include "harness/runner/mismatch.h"

#include <algorithm>

#include "harness/results/circumstance.h"

namespace ibconform {
namespace {

// The words around the ports and keys are left out, as they may count what else is wrong.
std::string sign_of(const Subject& subject) {
  std::set<std::string> names;
  for (const Subject::Part& part : subject.parts()) {
    if (const auto* port = std::get_if<NamedPort>(&part)) {
      names.insert(port->lid ? to_text(*port->lid) : to_text(port->guid));
    } else if (const auto* key = std::get_if<RecordKey>(&part)) {
      names.insert(key->field + '=' + key->value);
    }
  }
  for (const PKey key : subject.partitions()) names.insert(to_text(key));
  for (const Gid group : subject.groups()) names.insert(to_text(group));
  return fmt::format(" {}", fmt::join(names, " "));
}

Mismatch mismatch_of(const Finding& finding, const Subject& subject, Level level) {
  // What a case creates has another name each time.
  Mismatch mismatch{
      finding.symptom + (level == Level::read ? sign_of(subject) : ""), subject.lids(),
      subject.guids(),
      std::ranges::count(finding.circumstances, Circumstance::dealt_out_by_sweeps) > 0};
  // Any port that the SM has only just found is listed under LID 0.
  std::erase_if(mismatch.lids, [](Lid lid) { return lid == Lid{} || lid >= first_multicast_lid; });
  return mismatch;
}

bool names_no_port(const Mismatch& mismatch) {
  return mismatch.lids.empty() && mismatch.guids.empty();
}

bool names_only_switches(const Mismatch& mismatch, const Motion& motion) {
  const std::set<Lid> ports = mismatch.ports(motion);
  return !ports.empty() &&
         std::ranges::all_of(ports, [&](Lid lid) { return motion.history(lid).is_switch; });
}

Clock::time_point latest(Clock::time_point Motion::History::*kind, const Mismatch& mismatch,
                         const Motion& motion) {
  Clock::time_point time = Motion::never;
  for (const Lid lid : mismatch.ports(motion)) time = std::max(time, motion.history(lid).*kind);
  return time;
}

bool consulted_any(const Layouts& consulted, std::initializer_list<const Layout*> layouts) {
  return std::ranges::any_of(layouts, [&](const Layout* each) { return consulted.contains(each); });
}

}  // namespace

std::set<Lid> Mismatch::ports(const Motion& motion) const {
  std::set<Lid> found;
  for (const Lid lid : lids) found.insert(motion.base_of(lid));
  for (const Guid guid : guids) {
    if (const auto lid = motion.lid_of(guid)) found.insert(*lid);
  }
  return found;
}

std::vector<Mismatch> mismatches_of(const Finding& finding, Level level) {
  std::vector<Mismatch> all{mismatch_of(finding, finding.object + finding.rests_on, level)};
  for (const Subject& other : finding.affected) all.push_back(mismatch_of(finding, other, level));
  if (std::ranges::all_of(all, names_no_port)) return {all.front()};
  std::erase_if(all, names_no_port);
  return all;
}

bool Circumstances::read_routes() const {
  return consulted_any(consulted,
                       {&LinearForwardingRecord::layout, &MulticastForwardingRecord::layout,
                        &PathRecord::layout, &MultiPathRecord::layout});
}

bool Circumstances::read_registrations() const {
  return consulted_any(consulted, {&McMemberRecord::layout, &MulticastForwardingRecord::layout,
                                   &ServiceRecord::layout, &InformInfoRecord::layout});
}

Clock::time_point last_move_of(const Mismatch& mismatch, const Motion& motion) {
  return latest(&Motion::History::moved, mismatch, motion);
}

Excuse excuse_for(const Mismatch& mismatch, const Circumstances& attempt, const Motion& motion) {
  const Weather& weather = attempt.weather;
  const bool unnamed = names_no_port(mismatch) || attempt.level != Level::read;
  // A host can end a subscription or a service and make it again, and no table shows that it has.
  if (!unnamed &&
      consulted_any(attempt.consulted, {&InformInfoRecord::layout, &ServiceRecord::layout}))
    return Excuse::altered;
  if (!weather.sm_was_active) {
    const bool theirs = unnamed && attempt.read_registrations();
    return theirs && motion.last_alteration() >= weather.since ? Excuse::tables : Excuse::none;
  }
  // A port that has only just moved may have gone and returned again between two readings.
  const Clock::time_point since = weather.since;
  const Clock::time_point lately = weather.sm_swept ? since - weather.patience : since;
  const bool of_switches = names_only_switches(mismatch, motion);
  if (last_move_of(mismatch, motion) >= lately) return Excuse::its_port;
  if (of_switches && latest(&Motion::History::stirred, mismatch, motion) >= lately)
    return Excuse::its_cable;
  if (latest(&Motion::History::altered, mismatch, motion) >= since) return Excuse::altered;
  if (mismatch.dealt_out_by_sweeps && weather.sm_swept) return Excuse::altered;
  // Every switch has an entry for each host, but only switches are on the way of others.
  if (attempt.read_routes() &&
      (of_switches ? motion.last_move() : motion.last_trunk_move()) >= lately)
    return Excuse::routes;
  if ((unnamed || of_switches) && attempt.read_registrations()) return Excuse::routes;
  if (unnamed && (motion.last_move() >= lately || motion.last_alteration() >= since))
    return Excuse::tables;
  return weather.sa_was_away ? Excuse::outage : Excuse::none;
}

bool rests_on_others(const Mismatch& mismatch, const Circumstances& attempt, const Motion& motion) {
  if (names_no_port(mismatch) || attempt.level != Level::read) return true;
  if (latest(&Motion::History::altered, mismatch, motion) != Motion::never) return true;
  if (!names_only_switches(mismatch, motion))
    return attempt.read_routes() && motion.last_trunk_move() != Motion::never;
  return attempt.read_routes() ||
         latest(&Motion::History::stirred, mismatch, motion) != Motion::never;
}

}  // namespace ibconform
