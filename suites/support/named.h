#pragma once

#include <string>

namespace ibconform {

// A parameter of a SUITE, under the name of its variant.
template <class T>
struct NamedValue {
  std::string name;
  T value;
};

}  // namespace ibconform
