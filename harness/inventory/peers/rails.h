// Hosts that lack a rail that their like have, or that have one on another rail's leaf. A rail is
// the same port of the same device, such as mlx5_2, in each host.
#pragma once

#include "harness/inventory/hosts.h"

namespace ibconform {

struct Rail {
  std::string name;  // "mlx5_2" or "mlx4_0 port 2". Safe to print, and empty if it is not known.
  std::string key;   // The same for "HCA-3" and "mlx5_2".
  PortAddress port;
  Guid leaf{};            // The node at the far end of its cable, if that is in view.
  bool is_plane = false;  // Each plane of a port is compared as a rail of its own.
};

// Those of its ports that have a link, in order of key.
std::vector<Rail> rails_of(const Inventory& fabric, const RecordedHost& host);

struct MissingRails {
  const RecordedHost* host = nullptr;
  std::vector<Rail> rails;      // As a peer has them.
  bool of_a_neighbour = false;  // That peer is on the same leaves, so they are where these belong.
  size_t usual = 0;             // How many rails the peers have.
  size_t peers = 0;
};

struct CrossedRails {
  struct Stray {
    Rail rail;
    Guid usual_leaf{};
  };

  const RecordedHost* host = nullptr;
  std::vector<Stray> strays;
  size_t peers = 0;  // That are on the usual leaves.
};

struct RailSurvey {
  std::vector<MissingRails> missing;
  std::vector<CrossedRails> crossed;
  size_t compared = 0;  // Hosts that have a like with several rails.
  size_t unplaced = 0;  // Their rails whose leaves are not in view.
};

RailSurvey survey_rails(const Inventory& fabric, const HostIndex& hosts);

}  // namespace ibconform
