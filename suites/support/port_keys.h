// The P_Key table of every physical port that we are shown, the ports of switches included.
#pragma once

#include <map>

#include "suites/support/record_tables.h"

namespace ibconform {

class PortKeys {
 public:
  // Valid until the fabric is refreshed. Skips the case if there is no key.
  static const PortKeys& current();

  // The valid keys, in no order. Null if the SA shows no table for the port.
  const std::vector<PKey>* at(PortId port) const;
  // A port whose table is absent or empty enforces nothing, and so shares with every other.
  bool share(PortId a, PortId b) const;
  // Whether the SA owes this port a LinkRecord for a cable between two ports that it can see.
  bool shows_link(PortId from, PortId to) const;

 private:
  PortKeys();

  std::map<PortId, std::vector<PKey>> keys_;
  PortId self_;
};

// The valid keys of one port, with a request of its own.
std::vector<PKey> ask_for_keys(PortId port);

}  // namespace ibconform
