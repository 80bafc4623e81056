// Every partition that has a member, whether or not this port is in it.
#pragma once

#include "harness/fabric/fabric.h"

namespace ibconform {

struct LivePartition {
  struct Member {
    const EndPort* port;
    bool full;
  };
  struct Path {
    const EndPort* from;
    const EndPort* to;
    std::optional<PathRecord> record;  // Nothing if the SA says that there is no such path.
  };

  uint16_t number = 0;
  std::vector<Member> members;  // Switches too. The full ones first, and then in order of GUID.

  // The IPoIB broadcast group. It is nothing if there is none, or if `group_unseen` says why not.
  std::optional<McMemberRecord> group;
  std::string group_unseen;
  // The SA hides the group's own record from a port outside the partition. A path to it has only
  // the MGID, MLID, P_Key, SL, MTU, rate, lifetime and TClass; the rest of `group` is then zero.
  bool group_is_from_path = false;

  // Between each two of the first three hosts that may talk, so that one pair stays the same when
  // a host comes or goes.
  std::vector<Path> paths;
  std::string paths_unseen;  // Why some are lacking, though there are such hosts.
};

// The SA answers this to a port outside the partition too.
Request path_to_broadcast_group(uint16_t partition);

// Fabric::partitions() keeps the result. In order of number. Needs the key. A partition costs up to
// four requests, and a line in OpenSM's log if it has no broadcast group and this port is not in
// it.
std::vector<LivePartition> survey_partitions(Fabric& fabric);

// By partition. Without the key, only those of this port's own partitions.
std::map<uint16_t, McMemberRecord> broadcast_groups(Fabric& fabric);

}  // namespace ibconform
