#pragma once

#include "harness/wire/field.h"

namespace ibconform {

// Hashes records, leaving out what changes on a steady fabric.
class SteadyHash {
 public:
  explicit SteadyHash(const Layout& layout) : steady_(layout.size, 0xff) {
    for (const Field* field : layout.fields) {
      if (field->nature == Nature::transient && field->width <= 64)
        field->store(steady_, Bytes(field->value_size()));
    }
  }

  size_t operator()(ByteView record) const {
    std::string kept(steady_.size(), '\0');
    std::ranges::transform(record, steady_, kept.begin(), std::bit_and());
    return std::hash<std::string>()(kept);
  }

 private:
  Bytes steady_;
};

}  // namespace ibconform
