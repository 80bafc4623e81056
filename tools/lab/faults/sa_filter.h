// The seam for faults: in the SM's process, all SA traffic passes through one SaFilter.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace ibconform::lab {

struct SaMessage {
  // From the MAD header on. A table is whole: one 56-byte header, then every record. Its RMPP
  // Active flag is set, and the lab fills in the rest of the RMPP header afterwards.
  std::vector<uint8_t> mad;
  uint16_t client_lid = 0;
  // The umad header. To answer a request, copy the message and change `mad`.
  std::vector<uint8_t> envelope;
};

// Where a filter sends messages. To drop one, call neither; to repeat it, call twice.
class SaWire {
 public:
  virtual ~SaWire() = default;
  virtual void to_sm(const SaMessage& message, std::chrono::milliseconds delay = {}) = 0;
  virtual void to_client(const SaMessage& message, std::chrono::milliseconds delay = {}) = 0;
};

// Calls never overlap. A reply has the same 64-bit TID as its request.
class SaFilter {
 public:
  virtual ~SaFilter() = default;
  // A request or a ReportResp, before the SM sees it.
  virtual void from_client(SaMessage message, SaWire& wire) = 0;
  // A reply or a Report, as the SM sends it.
  virtual void from_sm(SaMessage message, SaWire& wire) = 0;
};

struct FaultDescription {
  std::string name;
  std::string summary;
};

// tools/lab/faults/ defines these two.
std::vector<FaultDescription> fault_catalogue();
// Called with names from the catalogue, each time that the list of active faults changes.
std::unique_ptr<SaFilter> make_fault_filter(const std::vector<std::string>& names);

}  // namespace ibconform::lab
