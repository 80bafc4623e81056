// What a job that has tried an engine, or some failures, hands back to its parent. choices_json.cpp
// has these, as they are written as a report has them.
#pragma once

#include "harness/trials/engines.h"
#include "harness/trials/failures.h"

namespace ibconform {

std::string letter_of(const EngineTrial& trial);
std::string letter_of(const std::vector<Failure>& failures);
EngineTrial engine_in(const std::string& letter);
std::vector<Failure> failures_in(const std::string& letter);

}  // namespace ibconform
