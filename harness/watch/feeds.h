// The tables that are read again and again, and how often. None is about one port, so no query can
// name a port that the SM has dropped, or has found and not yet set up.
#pragma once

#include "harness/sa/request.h"
#include "harness/watch/timeline.h"

namespace ibconform::watching {

struct Feed {
  Request request;
  std::optional<Watched> kind;  // Nothing for SMs and hidden groups.
  double shortest_gap = 0;      // In seconds.
  double bytes_a_second = 0;    // Its share of what the SA may be made to send.
  bool needs_key = false;
  bool of_hidden_groups = false;  // A reading is a series of requests, which HiddenGroups gives.

  double due = 0;
  size_t bytes = 0;  // Of the last answer.
  std::optional<double> first_read;
  std::optional<double> last_read;  // When that reading was asked for.
  unsigned misses = 0;              // In a row, while the SA answered probes.
  std::string problem;              // With the last try.
  std::string lack;                 // Why it is not read at all.

  // How long to leave it alone after an answer of that size, or a try for one.
  double gap_after(size_t answer_bytes) const {
    return std::max(shortest_gap, static_cast<double>(answer_bytes) / bytes_a_second);
  }
};

// In the order of a first reading: the nodes give the names for the rest.
std::vector<Feed> all_feeds();

}  // namespace ibconform::watching
