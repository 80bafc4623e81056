// The requests that a load test repeats, and what their answers must be.
#pragma once

#include "harness/results/results.h"
#include "harness/sa/client.h"

namespace ibconform {

std::vector<std::string> mix_names();

class LoadMix {
 public:
  // Asks each request once while the SA is at rest, at most `variety` for each of `names`.
  // Throws CouldNotTest if the SA has no answer to any request of one.
  LoadMix(Client& client, const std::vector<std::string>& names, size_t variety);

  const Request& request(size_t index) const { return at_rest(index).request; }
  // Nothing if this is the right answer to request(index).
  std::optional<Finding> fault_in(size_t index, const AnyReply& reply) const;
  double mean_reply_bytes() const;

 private:
  const AnyReply& at_rest(size_t index) const;

  std::vector<std::vector<AnyReply>> pools_;
};

}  // namespace ibconform
