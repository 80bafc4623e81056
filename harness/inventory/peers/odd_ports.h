// Links that are slower than their like, and ports that the SM has set unlike theirs.
#pragma once

#include "harness/inventory/peers/tiers.h"

namespace ibconform {

struct OddLink {
  PortAddress port;  // A host's, or one end of a cable between switches.
  std::string usual;
  std::string actual;
  size_t peers = 0;  // That have the usual.
};

struct LinkSurvey {
  std::vector<OddLink> slow;
  std::vector<OddLink> small_mtu;
  size_t compared = 0;
};

// Links are alike if they join the same models in the same tiers, or are the same rail of one
// family.
LinkSurvey survey_links(const Inventory& fabric, const HostIndex& hosts, const Tiers& tiers);

struct OddSetting {
  const Field* field = nullptr;
  std::string usual;
  std::string actual;
  size_t peers = 0;
  std::vector<PortAddress> ports;  // Port 0 stands for a whole switch.
};

struct SettingSurvey {
  std::vector<OddSetting> odd;
  size_t compared = 0;
};

// Ports are alike if both ends of their links are of the same models, and can do the same.
SettingSurvey survey_settings(const Inventory& fabric);

}  // namespace ibconform
