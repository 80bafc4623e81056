// What is true of a lab after one step of a drill.
#pragma once

#include <map>
#include <set>

#include "harness/lab/host_state.h"

namespace ibconform::lab {

// Why the lab is not at rest.
struct Unrest {
  enum class Kind {
    sm_died,
    keys_differ,   // A second master, which ignores the first.
    key_withheld,  // Likewise, because the first shows no key.
    no_master,
    second_master,
    wrong_master,
    sm_stuck,
    no_sweep,
    port,
  };

  Kind kind;
  PortAddress port;  // That of the SM, or the one that is not Active.
  std::string expected;
  std::string actual;

  bool is_final() const { return kind <= Kind::key_withheld; }
};

// The lab as it really is, whatever the SA says.
struct Scene {
  Inventory hardware;             // With the LIDs and P_Keys that the ports hold.
  std::set<PortAddress> present;  // The end ports that the master can reach.
  std::map<PortAddress, Lid> sm_lids;
  std::map<PortAddress, HostState> hosts;
};

struct WiringWork {
  std::set<PortAddress> bounced;  // Their links went down or came up.
  std::set<Guid> erased;          // They lost power.
};

// What a step did.
struct Effect : WiringWork {
  std::optional<Unrest> unrest;
  bool same_master = true;
  bool lids_forgotten = false;  // An SM that has no record of them has been master.
  bool joined_masters = false;  // One of two masters has given way to the other.
  bool readdressed = false;     // The master has another LMC than the last, by the drill's `set`.
  bool reassigned = false;      // An SM with reassign_lids has begun as master.
  double sa_away = 0;           // In seconds, with the SM's own timers.
};

}  // namespace ibconform::lab
