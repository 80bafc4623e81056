// Puts the lab underneath libibumad, by a preloaded library, and keeps real adapters out of reach.
#pragma once

#include "tools/lab/process/process.h"

namespace ibconform::lab {

constexpr const char* shim_name = "libibconform-lab.so";

// Throws CouldNotTest.
Path find_shim();

// Returns once this process has the library, for which it may start again with its own command
// line. Call it before any input is read.
void preload_shim();

// Hides this machine's InfiniBand devices, if it has any, from this process and all that it
// starts. Throws CouldNotTest if it cannot. The process must have one thread.
void hide_real_adapters();

}  // namespace ibconform::lab
