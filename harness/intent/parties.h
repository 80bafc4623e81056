// The two sides of a [[reach]] rule, with the keys that each port can still use. Each port must
// reach each host of the other side.
#pragma once

#include "harness/intent/inquiry.h"
#include "harness/inventory/reach/audience.h"

namespace ibconform::intent {

struct Talker : HostPort {
  std::vector<PKey> keys;
  bool is_cut_off = false;  // From some host of the other side.
};

struct Party {
  HostSet hosts;
  std::vector<Talker> ports;  // By host.
  Audience audience{0};

  std::optional<size_t> place_of(const RecordedHost* host) const;
};

// One party if hosts must reach each other, and otherwise two.
struct Parties : std::vector<Party> {
  Party& opposite(const Party& party) { return &party == &front() ? back() : front(); }

  // Works out anew who is cut off. Returns whether anyone is.
  bool find_cut_off();
  HostSet missed_by(const Talker& port, const Party& own);
};

// Of their active ports, each of which must have a P_Key table.
Party party_of(const HostSet& hosts);

}  // namespace ibconform::intent
