// A change between two inventories, as a finding of the check for its class.
#pragma once

#include <string>

#include "harness/inventory/diff/diff.h"
#include "harness/results/results.h"

namespace ibconform {

Finding finding_of(const Change& change);

// One case for each class.
std::vector<CaseResult> cases_of(const Diff& diff);

// The classes and partitions that were not compared, and then the notes of the diff itself.
std::vector<Note> notes_of(const Diff& diff);

// Empty for a change that is accepted.
std::string remedy_for(const Change& change);

}  // namespace ibconform
