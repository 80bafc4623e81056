// How a check says what it could not see, where it could judge the rest.
#pragma once

#include <string>
#include <vector>

#include "harness/base/note.h"

namespace ibconform {

// Adds it to the run's notes, once.
void note(const Note& said);

// Notes that `what` was not checked for these objects, unless there are no objects. A later
// call with the same `what` takes its place.
void note_unchecked(const std::string& what, const std::vector<std::string>& objects);

}  // namespace ibconform
