// Keeps the lab away from real adapters.
#pragma once

namespace ibconform::lab {

// Hides this machine's InfiniBand devices, if it has any, from this process and all that it
// starts. Throws CouldNotTest if it cannot. The process must have one thread.
void hide_real_adapters();

}  // namespace ibconform::lab
