// What the outages and the blind spells of a watch come to.
#pragma once

#include "harness/watch/timeline.h"

namespace ibconform::watching {

struct OutageJudgement {
  std::vector<Finding> findings;
  std::string doubt;  // Why it cannot be said that all else was well.
};

OutageJudgement judge_outages(const Timeline& timeline);

}  // namespace ibconform::watching
