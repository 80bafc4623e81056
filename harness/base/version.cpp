#include "harness/base/version.h"

namespace ibconform {

std::string version() {
  return
#include "version.inc"
      ;
}

}  // namespace ibconform
