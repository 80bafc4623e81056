// The rule that the checks of tables that run out share.
#pragma once

#include "harness/runner/about.h"

namespace ibconform {

// A tenth of the table is free. `thing` and its plural go into the symptom.
void expect_room(const About& it, size_t used, size_t capacity, const char* thing,
                 const char* things, std::string_view limit);

}  // namespace ibconform
