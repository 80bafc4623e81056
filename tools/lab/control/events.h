// What can happen to a running lab. Nodes and ports are named as in model/names.h.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tools/lab/model/sm_config.h"

namespace ibconform::lab {

struct Unplug {
  std::string cables;
};
struct Plug {
  std::string cables;
};
struct Recable {
  std::string from;
  std::string to;
};
struct ChangeSpeed {
  std::string port;
  std::string speed;  // Such as 1xSDR.
};
struct SetPartitions {
  std::string text;
};
struct RestartSms {
  std::optional<SiteConfig> options;  // On top of each SM's own.
  bool reassign_lids = false;
};
// In the next three, an empty `sm` is the master; for HandOver, the best standby.
struct StopSm {
  std::string sm;
};
struct StartSm {  // One that is running is stopped first.
  std::string sm;
  std::string opensm;  // Empty for the program that it ran before.
  std::optional<SiteConfig> options;
};
struct HandOver {
  std::string sm;
};
struct SetFaults {
  std::vector<std::string> names;
};

using Event = std::variant<Unplug, Plug, Recable, ChangeSpeed, SetPartitions, RestartSms, StopSm,
                           StartSm, HandOver, SetFaults>;

}  // namespace ibconform::lab
