// Plays drills side by side, each in a process of its own, and cuts a failing random one down.
#pragma once

#include "tools/ibconform/rehearsal/play.h"
#include "tools/lab/drills/plan.h"
#include "tools/lab/process/pool.h"

namespace ibconform {

// Its bytes are a report in JSON. Throws UsageError if the drill names what the fabric lacks.
lab::Job drill_job(const lab::Drill& drill, DrillSetting setting, const lab::PlanOptions& plan);
Report drill_outcome(const std::string& drill, const lab::JobOutcome& outcome);

// The fewest of a planned drill's steps that still fail as they did in `failure`.
lab::Drill shrunk(lab::Drill drill, const DrillSetting& setting, const Report& failure);

}  // namespace ibconform
