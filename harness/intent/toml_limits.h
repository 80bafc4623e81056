// toml++ bounds neither its memory nor the depth of dotted keys, which it follows by recursion.
#pragma once

#include "harness/base/files.h"

namespace ibconform::intent {

// Throws a UsageError with the line, for a file that must not be given to toml++.
void require_modest_toml(const TextFile& file);

}  // namespace ibconform::intent
