// What a rehearsal says of the SM and the files that it was given.
#pragma once

#include "harness/results/catalogue.h"
#include "harness/trials/candidate.h"
#include "tools/lab/site/complaints.h"
#include "tools/lab/sm/subnet_manager.h"

namespace ibconform {

// No SA record shows what it is about, so no Run makes it.
inline const DeclaredCheck configuration_check(
    {.id = "rehearse.configuration",
     .scope = Scope::configuration,
     .statement =
         "In a rehearsal, the candidate follows all of its files, and routes as it is told to"});

// Not yet judged. With `why_absent`, a GUID that no port has is only a note, which gives that
// reason.
CaseResult configuration_case(const std::vector<lab::Complaint>& complaints,
                              const std::string& why_absent, std::vector<Note>& notes);

Finding finding_of(const lab::Complaint& complaint);

// For a judged case that needs `what` of an SM whose log does not tell it.
void withhold_pass(CaseResult& result, const std::string& what, std::vector<Note>& notes);

// Asks it for its version, in a job. That is empty if it names no OpenSM. Throws UsageError if it
// is no SM at all.
Candidate::Program identified(const lab::Path& program, std::string_view flag,
                              lab::Clock::duration patience = std::chrono::minutes(10));
Candidate candidate_of(const lab::SubnetManager& sm, const lab::Site& site);

}  // namespace ibconform
