#include "harness/results/other_checks.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace ibconform {

const std::vector<Check>& other_checks() {
  constexpr Level load = Level::disruptive;
  static const std::vector<Check> all = {
      {.id = "host.links", .statement = "Each InfiniBand port of this host is active, or disabled"},
      {.id = "hosts.alike", .basis = Basis::advice, .statement = "All hosts see the same fabric"},
      {.id = "hosts.finished", .statement = "Every host finished its run"},
      {.id = "hosts.partition", .statement = "Every host is in the partitions that were named"},
      {.id = "hosts.reported", .statement = "Every expected host reported"},
      {.id = "hosts.subnet", .statement = "All hosts are on the same subnets"},
      {.id = "ping.connect", .statement = "A reliable connection is made"},
      {.id = "ping.payload", .statement = "The payload arrives unchanged"},
      {.id = "ping.read", .statement = "Every RDMA READ completes"},
      {.id = "ping.write", .statement = "Every RDMA WRITE completes"},
      {.id = "run.complete", .statement = "The run goes through every check"},
      {.id = "run.connect", .statement = "The SA can be reached from this host"},
      {.id = "run.forgiven",
       .statement = "Each mismatch that went away was about a port that came or went"},
      {.id = "run.lab", .statement = "The lab itself works"},
      {.id = "run.master", .statement = "The SM that --expect-master names is the master"},
      {.id = "run.require", .statement = "Every required check runs"},
      {.id = "run.undo", .statement = "Everything that the run created is removed"},
      {.id = "stress.answers",
       .level = load,
       .statement = "Answers under load are the answers at rest"},
      {.id = "stress.latency",
       .level = load,
       .statement = "99% of the answers come within --max-p99"},
      {.id = "stress.loss",
       .level = load,
       .statement = "The SA drops no more requests than --max-loss"},
      {.id = "stress.rate",
       .level = load,
       .statement = "The SA keeps up with the rate that was asked for"},
  };
  return all;
}

const Check& other_check(std::string_view id) {
  const auto found = std::ranges::find(other_checks(), id, &Check::id);
  if (found == other_checks().end()) throw std::logic_error("no check is named " + std::string(id));
  return *found;
}

}  // namespace ibconform
