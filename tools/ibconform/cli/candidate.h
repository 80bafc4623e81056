// What a rehearsal says of the SM and the files that it was given.
#pragma once

#include "harness/results/results.h"
#include "harness/trials/candidate.h"
#include "tools/lab/site/complaints.h"
#include "tools/lab/sm/subnet_manager.h"

namespace ibconform {

// No SA record shows what it is about, so it is the one check that no Run makes.
const Check& configuration_check();

// Not yet judged. With `why_absent`, a GUID that no port has is only a note, which gives that
// reason.
CaseResult configuration_case(const std::vector<lab::Complaint>& complaints,
                              const std::string& why_absent, std::vector<std::string>& notes);

Candidate candidate_of(const lab::SubnetManager& sm, const lab::Site& site);

}  // namespace ibconform
