// What makes two hosts, nodes or links alike, and what is usual among those that are.
#pragma once

#include "harness/inventory/hosts.h"

namespace ibconform {

// Hosts whose names differ only in their numbers are taken to do one job: "gpu01" and "gpu17" are
// of the family "gpu#". Letters that only count racks before a word, as in "b08-dgx01", are left
// out.
std::string family_of(std::string_view host);

// The device id, which is 0 if it is not known, and the number of ports.
using Model = std::pair<uint16_t, uint8_t>;
Model model_of(const RecordedNode& node);

// It has a cable, though that may not be in view.
bool has_link(const RecordedPort& port);
// Nominal, and 0 if it is not known. FDR10 counts for a little more than QDR.
double gbps_of(const RecordedPort& port);
std::string to_text(LinkMode link);  // As in "4x EDR".

template <class T>
struct Tally {
  std::map<T, size_t> counts;
  size_t total = 0;

  void add(const T& value) {
    ++counts[value];
    ++total;
  }
  // The most common value, or the greatest of several, with its count. Something must be added.
  std::pair<T, size_t> usual() const {
    return *std::max_element(counts.rbegin(), counts.rend(),
                             [](const auto& a, const auto& b) { return a.second < b.second; });
  }
};

}  // namespace ibconform
