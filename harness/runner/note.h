// How a check says what it could not see, where it could judge the rest.
#pragma once

#include <string>
#include <vector>

namespace ibconform {

// Adds a sentence to the run's notes, once.
void note(const std::string& sentence);

// Adds "Not checked: {what}: {objects}." to the run's notes, unless there are no objects. A later
// call with the same `what` takes its place.
void note_unchecked(const std::string& what, const std::vector<std::string>& objects);

}  // namespace ibconform
