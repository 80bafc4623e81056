// What can keep a port from using a key that it holds, for the traffic of one [[reach]] rule.
#pragma once

#include "harness/intent/inquiry.h"

namespace ibconform::intent {

struct Hurdle {
  const char* symptom;
  const char* expected;
  // Nothing if the record cannot tell.
  std::function<std::optional<bool>(const HostPort&, PKey)> clears;
  // Why these ports do not clear it in that partition, or why that cannot be told.
  std::function<std::string(std::span<const HostPort>, uint16_t)> why;
  std::function<std::string(uint16_t)> why_unknown;
  // Where it can say more than the advice for the symptom.
  std::function<std::string(std::span<const HostPort>, uint16_t)> remedy;
};

// In the order in which to look. `ports` are those of both sides. They refer to the first two.
std::vector<Hurdle> hurdles_of(Inquiry& inquiry, const ReachRule& rule,
                               std::span<const HostPort> ports);

}  // namespace ibconform::intent
