// OpenSM's dfsssp engine seeds rand() from the clock, and draws the SL of each answer with it.
// Where two builds are compared, a program that seeds rand() gets one number from then on.
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>

#include "tools/lab/shim/open_port.h"

namespace {

std::atomic<bool> rand_is_steady = false;

}  // namespace

EXPORTED void srand(unsigned seed) noexcept {
  static const auto real = reinterpret_cast<decltype(&srand)>(dlsym(RTLD_NEXT, "srand"));
  rand_is_steady = std::getenv(ibconform::lab::steady_variable) != nullptr;
  real(seed);
}

EXPORTED int rand() noexcept {
  static const auto real = reinterpret_cast<decltype(&rand)>(dlsym(RTLD_NEXT, "rand"));
  return rand_is_steady ? RAND_MAX : real();
}
