// The requests that a load test repeats, and what their answers must be.
#pragma once

#include <set>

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
  // Whether that fault is one that a change of the fabric could not explain.
  static bool is_wrong_on_any_fabric(const AnyReply& reply);
  // Whether nodes have come or gone, or the SM has swept, since the answers at rest were taken.
  bool is_outdated(Client& client) const;
  double mean_reply_bytes() const;

 private:
  struct FabricState {
    explicit FabricState(Client& client);
    Clock::time_point time;
    uint32_t smps_sent;
    std::set<Guid> ports;
  };

  const AnyReply& at_rest(size_t index) const;

  FabricState at_start_;
  std::vector<std::vector<AnyReply>> pools_;
};

}  // namespace ibconform
