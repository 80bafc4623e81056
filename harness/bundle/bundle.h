// All that passed between the program and a fabric in one read-only visit. The visit first makes a
// run, and then asks what the other commands need beyond that. See docs/reference/bundle.md.
#pragma once

#include "harness/transport/world.h"

namespace ibconform {

// Since the visit began.
using VisitTime = std::chrono::microseconds;

struct Exchange {
  VisitTime sent{};
  std::optional<VisitTime> took;  // Nothing if not even the kernel's word of a timeout came.
  Bytes request;                  // A MAD, or what smp_request() makes.
  Bytes answer;                   // Empty for silence.
};

// The attribute, the modifier, the LID and any directed route. An M_Key has no place in it.
Bytes smp_request(const SmpPort::Address& to, SmpAttribute attribute, uint32_t modifier);

// How the visit was made, which a replay must follow to ask the same.
struct Visit {
  std::string program;  // Its version.
  std::string started;
  std::string host;
  std::string sm_profile;  // Empty unless --sm gave it.
  std::string sm_banner;   // Only a lab knows it.
  bool anonymised = false;
  bool trusted = false;
  bool hardware = false;
  bool exhaustive = false;
  bool reads_routes = true;
  bool smps_refused = false;  // The port would send none.
  unsigned seed = 1;
  Milliseconds timeout{};
  double request_rate = 0;
  uint32_t chance = 0;
  std::vector<std::string> checks;  // The ids of those that its run had.

  std::optional<VisitTime> run_interrupted;
  std::optional<VisitTime> run_ended;  // Nothing unless the rest of the visit was made too.
};

struct PortReading {
  VisitTime time{};
  LocalPort port;
};

struct DrawnSample {
  VisitTime time{};
  std::string purpose;
  std::vector<Guid> guids;
};

struct Bundle {
  Visit visit;
  std::vector<PortReading> own_port;  // At first, and after each change. Never empty.
  std::vector<HostPort> host_ports;
  std::vector<DrawnSample> samples;
  std::vector<Exchange> exchanges;  // With the SA. Like the others, in order of time.
  std::vector<Exchange> smps;
};

}  // namespace ibconform
