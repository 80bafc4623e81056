// What is true of a lab after one step of a drill.
#pragma once

#include <any>
#include <map>
#include <set>
#include <typeindex>

#include "harness/configuration/sm_configuration.h"
#include "harness/lab/host_state.h"
#include "harness/routing/graph.h"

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

// A part of the fabric that cables hold together, and in which an SM runs.
struct Part {
  PortAddress master;  // The port of the SM that should be that.
  std::set<PortAddress> end_ports;
};

// The partitions that a drill adds to the fabric's own.
struct AddedPartitions {
  std::vector<PortAddress> members;  // Full members of each.
  std::set<uint16_t> current;
  std::set<uint16_t> ever;
};

// The lab as it really is, whatever the SA says.
struct Scene {
  Inventory hardware;             // With the LIDs and P_Keys that the ports hold.
  std::vector<Part> parts;        // The largest first. There is none if no SM has a cable.
  std::set<PortAddress> present;  // The end ports of the largest.
  std::map<PortAddress, Lid> sm_lids;
  std::map<PortAddress, HostState> hosts;
  SmConfiguration sm;  // The master's, or else that of the first SM.
  pid_t master_process = 0;
  AddedPartitions added;
  bool is_as_at_first = false;  // Every step has been undone. The SMs may run another program.

  PortAddress master() const { return parts.at(0).master; }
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

// One look at the lab. A step may get several, and the last one's `now` is the next step's
// `before`.
struct Moment {
  // The fabric and the options are a scenario's. So the SM is held to its files, and advice about
  // them helps nobody.
  bool is_of_scenario = false;
  bool engine_is_a_guess =
      false;  // It may not be the fabric's, so a credit loop is only a warning.
  std::optional<PortAddress> witness;  // A host that plays no role, and listens for Reports.

  size_t step = 0;  // Zero before the first.
  Effect effect;
  uint64_t sm_work = 0;  // As the look began. See LabAccess.
  bool was_sweeping = false;
  Scene first;
  Scene before;
  Scene now;

  // The checks fill in the rest.
  std::optional<routing::Graph> routes;  // If this look has read them.
  size_t requests = 0;
  std::map<std::type_index, std::any> memory;
};

}  // namespace ibconform::lab
