// The fabric as its nodes describe it, read with directed-route SMPs and without the SA.
#pragma once

#include <map>

#include "harness/transport/smp_port.h"
#include "harness/wire/records.h"

namespace ibconform {

// In the form of the SA's records, so that the two can be compared field by field.
struct Hardware {
  std::vector<NodeRecord> nodes;  // One for each end port.
  std::vector<PortInfoRecord> ports;
  std::vector<LinkRecord> links;
  std::vector<SwitchInfoRecord> switches;
  std::map<Lid, DirectedRoute> routes;  // To each end port.
};

// Sends only Gets. Throws CouldNotTest if not even this port's node answers.
Hardware discover_hardware(SmpPort& smps);

// Reads the QoS tables of single ports, by LID. Each is nothing if the port does not give it.
class QosReader {
 public:
  explicit QosReader(std::unique_ptr<SmpPort> smps) : smps_(std::move(smps)) {}

  // `like` with the table that the port itself holds.
  std::optional<SlToVlRecord> read(const SlToVlRecord& like) const;
  std::optional<VlArbitrationRecord> read(const VlArbitrationRecord& like) const;

 private:
  std::unique_ptr<SmpPort> smps_;
};

}  // namespace ibconform
