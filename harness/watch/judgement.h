// The verdicts of a watch.
#pragma once

#include "harness/watch/feeds.h"

namespace ibconform::watching {

// `end` is when the last readings began, and `sm_findings` what is wrong with the SMs then.
Results judge_watch(const Timeline& timeline, const std::vector<Feed>& feeds, double end,
                    const std::vector<Finding>& sm_findings);

}  // namespace ibconform::watching
