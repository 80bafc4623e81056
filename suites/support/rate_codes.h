// Which rate codes an SA has to know.
#pragma once

#include "harness/wire/types.h"

namespace ibconform {

// Whether the SA advertises a speed or a width that this code came with. It may refuse the others
// in any request, as it does an undefined code.
bool is_advertised(Rate rate);

}  // namespace ibconform
