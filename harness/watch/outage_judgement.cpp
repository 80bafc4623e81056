#include <fmt/core.h>

#include <algorithm>

#include "harness/watch/judgement.h"

namespace ibconform::watching {
namespace {

Span span_of(const Outage& outage) { return {outage.start, outage.start + outage.seconds}; }

// The part of an outage in which this program would have heard the SA.
double seen_seconds(const Timeline& timeline, const Outage& outage) {
  // A port is seen to be down a probe or two after it has gone.
  double seconds = outage.seconds - (outage.own_port_down > 0 ? outage.own_port_down + 1 : 0);
  const Span span = span_of(outage);
  for (const Span blind : timeline.blind_spells) {
    seconds -= std::max(0.0, std::min(blind.to, span.to) - std::max(blind.from, span.from));
  }
  return seconds;
}

// The SA may have been away all through a blind spell, and through the outages that it touches.
double longest_hidden_outage(const Timeline& timeline, Span blind) {
  constexpr double between_probes = 0.3;
  const Span reach{blind.from - between_probes, blind.to + between_probes};
  for (const Outage& outage : timeline.outages) {
    const Span span = span_of(outage);
    if (span.overlaps(reach))
      blind = {std::min(blind.from, span.from), std::max(blind.to, span.to)};
  }
  return blind.to - blind.from;
}

bool ended_in_a_takeover(const Timeline& timeline, const Outage& outage) {
  // The new master is known from the next reading of the SMs.
  constexpr double until_known = 5;
  const Span span{outage.start, span_of(outage).to + until_known};
  return timeline.reigns.size() > 1 &&
         std::any_of(timeline.reigns.begin() + 1, timeline.reigns.end(), [&](const Reign& reign) {
           return span.overlaps({reign.start, reign.start});
         });
}

// A standby takes over after polling_retry_number + 2 polls. This leaves half the limit for its
// first sweep, but proposes no poll so short that a busy master would be taken for dead.
std::string takeover_remedy(double limit) {
  constexpr unsigned retries = 4;
  constexpr double shortest_poll_ms = 500;
  const double poll_ms = limit / 2 / (retries + 2) * 1000;
  std::string remedy =
      "Hand over before you stop a master: a standby waits for `polling_retry_number` + 2 polls, "
      "and then sweeps.";
  if (poll_ms < shortest_poll_ms) return remedy;
  return remedy + fmt::format(
                      " If it waited longer than {:g} s, set `sminfo_polling_timeout {:.0f}` and "
                      "`polling_retry_number {}` in its opensm.conf, and restart it.",
                      limit / 2, poll_ms, retries);
}

}  // namespace

OutageJudgement judge_outages(const Timeline& timeline) {
  OutageJudgement judgement;
  auto& [findings, doubt] = judgement;
  for (const Span blind : timeline.blind_spells) {
    if (!timeline.max_outage || longest_hidden_outage(timeline, blind) <= *timeline.max_outage)
      continue;
    doubt = fmt::format(
        "could not tell whether the SA was there while this program was held up for {:.1f} s, "
        "from {}",
        blind.to - blind.from, timeline.utc_at(blind.from));
  }
  for (const Outage& outage : timeline.outages) {
    const double limit = timeline.max_outage.value_or(outage.seconds);
    if (!outage.ended && timeline.reigns.empty() && outage.start < 1) {
      doubt = "the SA never answered; look at the port with `ibstat`, and at the SM with `sminfo`";
    } else if (!outage.ended && outage.own_port_down == 0) {
      findings.push_back({.symptom = "the SA did not come back",
                          .object = "the SA",
                          .expected = "an answer at the end",
                          .actual = describe(timeline, outage),
                          .remedy = "Run `sminfo`, and read the logs of the master and the "
                                    "standbys. An SM answers only after its first sweep."});
    } else if (seen_seconds(timeline, outage) > limit) {
      findings.push_back(
          {.symptom = "an outage was longer than --max-outage",
           .object = "the SA",
           .expected = fmt::format("at most {:g} s", limit),
           .actual = describe(timeline, outage),
           .remedy = ended_in_a_takeover(timeline, outage) ? takeover_remedy(limit) : ""});
    } else if (!outage.ended || outage.seconds > limit) {
      doubt =
          "could not tell whether the SA was there in an outage of " + describe(timeline, outage);
    }
  }
  return judgement;
}

}  // namespace ibconform::watching
