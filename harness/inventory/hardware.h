// The fabric as its nodes describe it, read with directed-route SMPs and without the SA.
#pragma once

#include "harness/transport/mad_port.h"
#include "harness/wire/records.h"

namespace ibconform {

// In the form of the SA's records, so that the two can be compared field by field.
struct Hardware {
  std::vector<NodeRecord> nodes;  // One for each end port.
  std::vector<PortInfoRecord> ports;
  std::vector<LinkRecord> links;
  std::vector<SwitchInfoRecord> switches;
};

// Sends only Gets. Throws CouldNotTest if not even this port's node answers.
Hardware discover_hardware(const LocalPort& from, uint64_t m_key);

}  // namespace ibconform
