// This host's RDMA ports, and which of them can reach an SA.
#pragma once

#include "harness/base/errors.h"
#include "harness/transport/mad_port.h"

namespace ibconform {

struct HostPort {
  LocalPort local;
  bool infiniband = false;
  PortState state = PortState::down;
  bool disabled = false;  // By an administrator, so it looks for no link.
};

std::optional<HostPort> read_port(const std::string& device, unsigned number);
std::vector<HostPort> list_ports();

bool is_asked_for(const LocalPort& port, const PortChoice& choice);

// Never empty: throws CouldNotTest, saying what is wrong with each port.
std::vector<LocalPort> usable_ports(const std::vector<HostPort>& ports, const PortChoice& choice);

// A multi-plane adapter shows one port as two devices with one port GUID: the SMI device takes only
// SMPs, and the GSI device all but SMPs. Returns each of `chosen`, followed by its other devices.
std::vector<LocalPort> with_sibling_devices(const std::vector<LocalPort>& chosen,
                                            const std::vector<HostPort>& ports);

// For a port that read_port() has found.
std::unique_ptr<MadPort> open_port_at(const LocalPort& port);

// Makes a Port of the first candidate that allows it, or throws the first one's reason.
template <class Port, class Settings>
std::unique_ptr<Port> open_first(const std::vector<LocalPort>& candidates,
                                 const Settings& settings) {
  std::string first_failure;
  for (const LocalPort& candidate : candidates) {
    try {
      return std::make_unique<Port>(candidate, settings);
    } catch (const CouldNotTest& error) {
      if (first_failure.empty()) first_failure = error.what();
    }
  }
  throw CouldNotTest(first_failure);
}

}  // namespace ibconform
