#pragma once

#include "harness/runner/expect.h"

namespace ibconform {

// Something costly that is derived from the fabric's tables, and lasts as long as they do.
template <class T>
class PerGeneration {
 public:
  template <class Make>
  T& get(Make make) {
    if (generation_ != fabric().generation()) value_.reset();
    generation_ = fabric().generation();
    return value_ ? *value_ : value_.emplace(make());
  }

 private:
  std::optional<T> value_;
  unsigned generation_ = 0;
};

}  // namespace ibconform
