// Which rate codes an SA has to know, and how they compare.
#pragma once

#include "harness/wire/types.h"

namespace ibconform {

// Whether the SA advertises a speed or a width that this code came with. It may refuse the others
// in any request, as it does an undefined code.
bool is_advertised(Rate rate);
// In every order of rates that is in use.
bool surely_slower(Rate a, Rate b);

template <class T>
bool suits_selector(T have, Selector selector, T asked) {
  switch (selector) {
    case Selector::greater: return have > asked;
    case Selector::less: return have < asked;
    case Selector::exactly: return have == asked;
    case Selector::best: break;
  }
  return true;
}

}  // namespace ibconform
