#include "harness/runner/confirmation.h"

#include <algorithm>
#include <utility>

namespace ibconform {
namespace {

constexpr size_t most_suspects = 8;
// A check stops listing at about 20, so a longer list may not be all that is wrong.
constexpr size_t longest_whole_list = 16;
constexpr size_t costly_reply_bytes = 64 << 10;
constexpr size_t costly_table_bytes = 256 << 10;

bool went_wrong(const CaseResult& result) { return result.verdict > Verdict::known; }

// Soon after a move, an SM that is quiet may be waiting in mid-sweep for what has gone.
bool may_be_stalled(const Motion& motion, const Weather& weather, Clock::time_point at) {
  return motion.last_move() >= at - weather.patience;
}

}  // namespace

bool Confirmation::is_new(const Finding& finding) const {
  return weight_of(finding, latest_, *deviations_) != Verdict::known;
}

bool Confirmation::is_grave(const Finding& finding) const {
  return counts_as_failure(weight_of(finding, latest_, *deviations_), strict_);
}

std::vector<Mismatch> Confirmation::mismatches(const Finding& finding) const {
  return is_new(finding) ? mismatches_of(finding, latest_.check.level) : std::vector<Mismatch>();
}

void Confirmation::observe(Attempt attempt) {
  attempt.result.seconds += latest_.seconds;
  attempt.result.requests += latest_.requests;
  CaseResult previous = std::exchange(latest_, std::move(attempt.result));
  const auto earlier = std::exchange(streaks_, {});
  for (const Finding& finding : latest_.findings) {
    for (const Mismatch& mismatch : mismatches(finding)) {
      const auto known = earlier.find(mismatch.sign);
      const Streak before = known == earlier.end() ? Streak{} : known->second;
      streaks_[mismatch.sign] = {before.attempts + 1, before.given_time, before.given_time,
                                 before.watched};
    }
  }
  for (Finding& finding : previous.findings) {
    std::vector<Mismatch> ended = mismatches(finding);
    std::erase_if(ended, [this](const Mismatch& each) { return streaks_.contains(each.sign); });
    if (!ended.empty())
      gone_.push_back({std::move(finding), std::move(ended), circumstances_, attempts_});
  }
  ++attempts_;
  latest_bytes_ = attempt.reply_bytes;
  latest_table_bytes_ = attempt.table_bytes;
  circumstances_ = {latest_.check.level, std::move(attempt.consulted), {}};
  being_weighed_ = went_wrong(latest_);
  settled_ = !being_weighed_;
}

std::set<Lid> Confirmation::suspects(const Motion& motion) const {
  std::set<Lid> lids;
  for (const Finding& finding : latest_.findings) {
    for (const Mismatch& mismatch : mismatches(finding)) {
      if (lids.size() >= most_suspects) return lids;
      lids.merge(mismatch.ports(motion));
    }
  }
  return lids;
}

bool Confirmation::is_restless(const Mismatch& mismatch, const Motion& motion) const {
  const Weather& weather = circumstances_.weather;
  return last_move_of(mismatch, motion) >= weather.since - weather.patience;
}

bool Confirmation::stands(const Mismatch& mismatch, bool grave, bool beside_mover,
                          const Motion& motion) const {
  const Weather& weather = circumstances_.weather;
  const Streak& streak = streaks_.at(mismatch.sign);
  if (streak.attempts < 2 || weather.sa_was_away || is_restless(mismatch, motion)) return false;
  if (!grave) return true;
  if (!streak.outlasted) return false;
  const bool steady = weather.began_quietly && !weather.sm_swept;
  const bool has_deviation = std::ranges::any_of(
      *deviations_, [this](const Deviation& each) { return each.applies_to(latest_); });
  const bool amid_moves = may_be_stalled(motion, weather, weather.since);
  if ((has_deviation && latest_bytes_ > 0) || rests_on_others(mismatch, circumstances_, motion))
    return !beside_mover && ((steady && !amid_moves) || streak.attempts >= most_attempts);
  // A port that nobody asked about meanwhile may have come up, and gone down again.
  if (amid_moves && !streak.watched) return streak.attempts >= most_attempts;
  // The tables were read together, but a port may move between them and the case's own queries.
  return steady || latest_bytes_ == 0 || motion.last_move() == Motion::never || streak.attempts > 2;
}

// A case has judged all that held still, unless this finding ended it or crowded others out.
bool Confirmation::needs_no_repeat(const Finding& finding, const Motion& motion) const {
  const bool costly = latest_bytes_ > costly_reply_bytes;
  if ((attempts_ == 1 && !costly && latest_table_bytes_ <= costly_table_bytes) ||
      latest_.abandoned ||
      std::max(latest_.findings.size(), finding.affected.size()) > longest_whole_list)
    return false;
  const std::vector<Mismatch> all = mismatches(finding);
  const auto has_moved = [&](const Mismatch& each) {
    return last_move_of(each, motion) >= circumstances_.weather.since;
  };
  const bool cables_count = (costly && attempts_ == 1) || std::ranges::any_of(all, has_moved);
  return std::ranges::all_of(all, [&](const Mismatch& each) {
    const Excuse excuse = excuse_for(each, circumstances_, motion);
    return excuse == Excuse::its_port ? has_moved(each)
                                      : excuse == Excuse::its_cable && cables_count;
  });
}

Confirmation::Outlook Confirmation::outlook_of(const Finding& finding, const Motion& motion) const {
  if (!is_new(finding)) return Outlook::stands;
  const std::vector<Mismatch> all = mismatches(finding);
  const bool names_mover =
      std::ranges::any_of(all, [&](const Mismatch& each) { return is_restless(each, motion); });
  const bool grave = is_grave(finding);
  for (const Mismatch& each : all) {
    if (stands(each, grave, names_mover, motion)) return Outlook::stands;
  }
  return needs_no_repeat(finding, motion) ? Outlook::excused : Outlook::open;
}

// A port that has moved must stay put, and what looks like a failure waits for the SM to finish.
bool Confirmation::needs_time(const Finding& finding, const Motion& motion) const {
  const Weather& weather = circumstances_.weather;
  return std::ranges::any_of(mismatches(finding), [&](const Mismatch& each) {
    const Streak& streak = streaks_.at(each.sign);
    const Clock::time_point moved = last_move_of(each, motion);
    if (moved >= weather.since) return false;
    // One that is new in a repeat has yet to show that it is worth the wait.
    if (streak.attempts == 1 &&
        (attempts_ > 1 || excuse_for(each, circumstances_, motion) != Excuse::none))
      return false;
    if (moved >= weather.now - weather.patience) return true;
    // Attempts within one stall would all see the same half-done sweep.
    return is_grave(finding) &&
           (!streak.given_time ||
            (!weather.sm_swept && may_be_stalled(motion, weather, weather.now)));
  });
}

bool Confirmation::nothing_could_change(const Motion& motion, bool reread) const {
  const Weather& weather = circumstances_.weather;
  if (weather.sa_was_away) return false;
  // Our own writes make the SM active, and a check that writes judges only its own objects.
  if (reread) {
    return latest_.check.level != Level::read &&
           motion.last_move() < weather.since - weather.patience &&
           motion.last_alteration() < weather.since;
  }
  if (!counts_as_failure(latest_.verdict, strict_) && latest_.verdict != Verdict::error)
    return !weather.sm_swept && motion.last_move() < weather.since;
  if (latest_.verdict == Verdict::error && attempts_ > 1 && weather.began_quietly &&
      !weather.sm_swept)
    return true;
  return !weather.sm_was_active && weather.quiet >= Weather::longest_lull &&
         !circumstances_.read_registrations() &&
         motion.last_move() < weather.since - weather.patience;
}

void Confirmation::settle_without(const std::function<bool(const Finding&)>& is_left_out) {
  const size_t count = std::erase_if(latest_.findings, [&](const Finding& finding) {
    if (!is_new(finding) || !is_left_out(finding)) return false;
    gone_.push_back({finding, mismatches(finding), circumstances_, attempts_});
    return true;
  });
  if (count > 0) {
    latest_.verdict = Verdict::pass;
    judge(latest_, *deviations_);
  }
  settled_ = true;
  being_weighed_ = wants_time_ = false;
}

void Confirmation::sift(const Motion& motion) {
  bool fails = false;
  bool open = latest_.verdict == Verdict::error;
  for (const Finding& finding : latest_.findings) {
    const Outlook outlook = outlook_of(finding, motion);
    fails |= outlook == Outlook::stands && latest_.verdict != Verdict::error && is_grave(finding);
    open |= outlook == Outlook::open;
  }
  if (!fails && open) return;
  settle_without([&](const Finding& finding) {
    const auto is_passing = [&](const Mismatch& each) {
      return (streaks_.at(each.sign).attempts == 1 || is_restless(each, motion)) &&
             excuse_for(each, circumstances_, motion) != Excuse::none;
    };
    const Outlook outlook = outlook_of(finding, motion);
    return outlook == Outlook::excused ||
           (outlook == Outlook::open && std::ranges::all_of(mismatches(finding), is_passing));
  });
}

void Confirmation::weigh(const Motion& motion, const Weather& weather, Clock::duration waited) {
  if (!being_weighed_) return;
  circumstances_.weather = weather;
  if (nothing_could_change(motion, false))
    return settle_without([](const Finding&) { return false; });
  sift(motion);
  if (settled_) return;
  const bool time_given =
      waited >= weather.patience ||
      (weather.quiet >= Weather::longest_lull && !may_be_stalled(motion, weather, weather.now));
  for (auto& [sign, streak] : streaks_) {
    streak.given_time = time_given || (streak.given_time && !weather.sa_was_away);
  }
  const bool settling = weather.quiet < Weather::settling_time && waited < Weather::longest_lull;
  wants_time_ = settling || std::ranges::any_of(latest_.findings, [&](const Finding& finding) {
                  return needs_time(finding, motion);
                });
}

void Confirmation::note_what_was_watched(const Motion& motion) {
  const auto was_probed = [&](Lid lid) {
    return motion.history(lid).probed >= circumstances_.weather.since;
  };
  for (const Finding& finding : latest_.findings) {
    for (const Mismatch& each : mismatches(finding))
      streaks_.at(each.sign).watched |= std::ranges::all_of(each.ports(motion), was_probed);
  }
}

void Confirmation::close(const Motion& motion, const Weather& weather) {
  if (!being_weighed_) return;
  circumstances_.weather = weather;
  if (nothing_could_change(motion, true))
    return settle_without([](const Finding&) { return false; });
  // A warning is not worth large tables. It stands, unless what it names has moved.
  if (latest_.verdict == Verdict::warning && !strict_ && !latest_.abandoned &&
      !weather.sa_was_away && latest_table_bytes_ > costly_table_bytes) {
    return settle_without([&](const Finding& finding) {
      return std::ranges::all_of(mismatches(finding), [&](const Mismatch& each) {
        return excuse_for(each, circumstances_, motion) >= Excuse::its_cable;
      });
    });
  }
  sift(motion);
  note_what_was_watched(motion);
  being_weighed_ = wants_time_ = false;
  if (!settled_ && attempts_ >= most_attempts) settled_ = gave_up_ = true;
}

bool Confirmation::is_excused(const Gone& gone, const Motion& motion) const {
  // A known deviation is told by the whole of an answer, so one port's move can disguise it.
  const auto is_its_true_form = [&](const Finding& finding) {
    return !is_new(finding) && !finding.request.text.empty() &&
           finding.request == gone.finding.request;
  };
  const Weather& weather = gone.circumstances.weather;
  if (weather.sm_swept && motion.last_move() >= weather.since - weather.patience &&
      std::ranges::any_of(latest_.findings, is_its_true_form))
    return true;
  return std::ranges::all_of(gone.mismatches, [&](const Mismatch& each) {
    return excuse_for(each, gone.circumstances, motion) != Excuse::none;
  });
}

CaseResult Confirmation::conclusion(const Motion& motion) const {
  CaseResult result = latest_;
  if (result.verdict == Verdict::fail && settled_ && !gave_up_) return result;
  std::vector<Finding> unexcused;
  std::set<unsigned> wrong_without_a_sweep;
  for (const Gone& gone : gone_) {
    if (is_excused(gone, motion) || !is_grave(gone.finding)) continue;
    unexcused.push_back(gone.finding);
    if (!gone.circumstances.weather.sm_swept) wrong_without_a_sweep.insert(gone.attempt);
  }
  result.findings.insert(result.findings.end(), unexcused.begin(), unexcused.end());
  const auto could_not_tell = [&](const char* reason) {
    if (result.verdict != Verdict::error) result.reason = reason;
    result.verdict = Verdict::error;
  };
  if (wrong_without_a_sweep.size() > 1) {
    judge(result, *deviations_);
  } else if (!unexcused.empty()) {
    could_not_tell(
        "it went wrong and then right, with no change seen in what it is about. The SA may be "
        "wrong now and then: run again with --wait-ready");
  } else if (!settled_) {
    could_not_tell("the run ended before this could be confirmed against fresh tables");
  } else if (gave_up_ && counts_as_failure(result.verdict, strict_)) {
    could_not_tell("the fabric kept changing under it; try again with --wait-ready");
  } else if (result.verdict == Verdict::pass && !gone_.empty()) {
    result.reason = "went wrong while the fabric was changing, and held for what stood still";
  }
  return result;
}

std::vector<Passing> Confirmation::passing(const Motion& motion) const {
  if (conclusion(motion).verdict >= Verdict::error) return {};
  std::map<std::string, Passing> by_sign;
  for (const Gone& gone : gone_) {
    Passing& each = by_sign.try_emplace(gone.mismatches.front().sign, Passing{gone.finding, true})
                        .first->second;
    each.excused = each.excused && is_excused(gone, motion);
  }
  for (const Finding& finding : latest_.findings) {
    for (const Mismatch& mismatch : mismatches(finding)) by_sign.erase(mismatch.sign);
  }
  std::vector<Passing> all;
  for (auto& [sign, each] : by_sign) all.push_back(std::move(each));
  return all;
}

}  // namespace ibconform
