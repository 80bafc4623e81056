// Figures to compare one routing with another. They are about traffic between hosts, spread evenly
// over each destination's LIDs. A link is one direction of a cable between two switches.
// Where there are planes, a pair counts once in each.
#pragma once

#include "harness/routing/graph.h"

namespace ibconform::routing {

struct Figures {
  size_t hosts = 0;                 // Those seen on a switch.
  double pairs = 0;                 // Ordered pairs whose route was followed to its end.
  double pairs_left_out = 0;        // Their route is broken or unseen.
  std::map<unsigned, double> hops;  // Pairs by the cables that they take, the hosts' own included.
  double mean_hops = 0;
  unsigned most_hops = 0;

  std::vector<double> load;  // The pairs on each link, by index of Graph::ports().
  size_t links = 0;
  size_t links_in_use = 0;
  int busiest = none;     // The link with the most pairs for its speed.
  double least_load = 0;  // Under any routing, some link has as many for that speed.

  // The mean part of their line rate that hosts get when each sends to one other.
  double random_bandwidth = 1;
  double shift_bandwidth = 1;
  double worst_shift_bandwidth = 1;

  // The busiest link's load, as a multiple of the least that it could be.
  double overload() const { return least_load > 0 ? load[busiest] / least_load : 1; }
};

Figures measure(const Graph& graph, uint64_t seed = 1);

// Mean parts of line rate.
struct PairedBandwidth {
  double of_all = 1;
  std::map<int, double> by_leaf;  // By the senders' switch. Empty if no flow arrived.
};

// Among these ends, which are hosts on switches. Lists of one length are paired in the same way.
PairedBandwidth under_random_pairings(const Graph& graph, std::vector<int> hosts);

}  // namespace ibconform::routing
