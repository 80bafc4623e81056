// Results of earlier releases hold as words what later ones hold as data. This is the only place
// that reads such words, which can no longer change.
#pragma once

#include "harness/results/results.h"

namespace ibconform {

// Finds the ports and keys in a subject that the first release stored as text.
Subject subject_in(std::string_view text);

// Fills in what a file without `note_parts` lacks. `notes` are its sentences.
void migrate(const std::vector<std::string>& notes, Results& stored);

}  // namespace ibconform
