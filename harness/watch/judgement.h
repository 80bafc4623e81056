// The verdicts of a watch.
#pragma once

#include "harness/watch/feeds.h"

namespace ibconform::watching {

// `end` is when the last readings began, and `sm_findings` what is wrong with the SMs then.
Results judge_watch(const Timeline& timeline, const std::vector<Feed>& feeds, double end,
                    const std::vector<Finding>& sm_findings);

// For the verdict: the outages, the master, and who did not come back or join again.
std::string account_of(const Timeline& timeline);

// What the outages and the blind spells of a watch come to.
struct OutageJudgement {
  std::vector<Finding> findings;
  std::string doubt;  // Why it cannot be said that all else was well.
};

OutageJudgement judge_outages(const Timeline& timeline);

}  // namespace ibconform::watching
