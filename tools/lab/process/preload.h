// The library that puts the lab underneath libibumad.
#pragma once

#include "tools/lab/process/process.h"

namespace ibconform::lab {

constexpr const char* shim_name = "libibconform-lab.so";

// Throws CouldNotTest.
Path find_shim();

// Returns once this process has the library, for which it may start again with its own command
// line. Call it before any input is read.
void preload_shim();

}  // namespace ibconform::lab
