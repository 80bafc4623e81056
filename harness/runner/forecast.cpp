#include <fmt/core.h>

#include <cmath>

#include "harness/base/text.h"
#include "harness/runner/epilogue.h"

namespace ibconform {
namespace {

// Counted in the lab, on fat trees.
constexpr size_t requests_of_any_run = 2000;
constexpr size_t requests_per_port = 20;

// In the proportion of a run: the SM walks all its nodes for a NodeRecord, and not for a port.
double seconds_per_request(Client& client) {
  const Lid lid = client.local().lid;
  std::vector<Request> probes(
      24, Query<PortInfoRecord>().where(PortInfoRecord::lid, lid).request(Method::get_table));
  for (size_t i = 0; i < probes.size(); i += 3) {
    probes[i] = Query<NodeRecord>().where(NodeRecord::lid, lid).request(Method::get_table);
  }
  const auto start = client.world().now();
  client.exchange_all(probes);
  return client.world().seconds_since(start) / probes.size();
}

std::string in_words(double seconds) {
  const bool minutes = seconds > 120;
  return count_of(std::ceil(minutes ? seconds / 60 : seconds), minutes ? "minute" : "second");
}

}  // namespace

void announce_exhaustive_run(Fabric& fabric) {
  try {
    const size_t ports = fabric.end_ports().size();
    const size_t requests = requests_of_any_run + ports * requests_per_port;
    fmt::print(stderr, "--exhaustive: {} in all the checks take about {} requests and {}\n",
               count_of(ports, "port"), requests,
               in_words(requests * seconds_per_request(fabric.client())));
  } catch (const CouldNotTest&) {
    // The checks will say what is wrong.
  }
  // The run would take these tables for ones that it had read while it watched the SM.
  fabric.renew();
}

}  // namespace ibconform
