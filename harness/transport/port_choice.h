// This host's RDMA ports, and which of them can reach an SA.
#pragma once

#include "harness/transport/mad_port.h"

namespace ibconform {

struct HostPort {
  LocalPort local;
  bool infiniband = false;
  PortState state = PortState::down;
};

std::optional<HostPort> read_port(const std::string& device, unsigned number);
std::vector<HostPort> list_ports();

// Never empty: throws CouldNotTest, saying what is wrong with each port.
std::vector<LocalPort> usable_ports(const std::vector<HostPort>& ports, const PortChoice& choice);

}  // namespace ibconform
