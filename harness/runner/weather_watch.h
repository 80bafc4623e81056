// Tells what the fabric and the SM have been doing since it was last asked.
#pragma once

#include "harness/inventory/fabric.h"
#include "harness/runner/confirmation.h"

namespace ibconform {

class WeatherWatch {
 public:
  explicit WeatherWatch(Fabric& fabric);

  // Refreshes the fabric, unless `only_if_active` and the SM has done nothing.
  Weather look(bool only_if_active);

 private:
  struct Reading {
    Guid sm{};
    std::optional<uint32_t> activity;
    size_t outages = 0;
  };
  Reading read();

  Fabric& fabric_;
  Reading last_;
};

}  // namespace ibconform
