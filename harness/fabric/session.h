// One visit to a fabric. It owns the World that gives it every port, the time and its random tags.
#pragma once

#include "harness/fabric/fabric.h"

namespace ibconform {

struct Session {
  // The port comes from `options.world`.
  Session(std::unique_ptr<MadPort> port, const ClientOptions& options, NameMap names);

  Client client;
  Fabric fabric;

  // The master SM's name, GUID and LID, or only its LID if the SA does not say more.
  std::string describe_sm();
  // Three lines: the port, the SM and the trust level.
  std::string describe() { return describe(describe_sm()); }
  std::string describe(const std::string& sm) const;
};

}  // namespace ibconform
