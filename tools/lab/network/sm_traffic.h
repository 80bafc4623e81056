// What the MAD layer has seen of the SMs' work.
#pragma once

#include <deque>
#include <map>

#include "tools/lab/model/names.h"
#include "tools/lab/process/packet.h"
#include "tools/lab/process/process.h"

namespace ibconform::lab {

class SmTraffic {
 public:
  void note_discovery(PortAddress sm);
  void note_smp(Packet& request);  // From an SM, and answered by a node.
  void note_sm_info(PortAddress asker, Packet& answer);
  void note_trap(Packet& trap);
  void note_message_to_host() { ++changes_; }

  // It grows with whatever can change the SA's answers or the hardware. A light sweep that finds
  // nothing, and a poll that gets the answer of the last, do not count.
  uint64_t changes() const { return changes_; }
  // When the SM last began to discover the fabric before `time`; or `time`, if it has not of late.
  Clock::time_point discovery_before(PortAddress sm, Clock::time_point time) const;
  // OpenSM ignores a trap that has come ten times with no pause of five seconds. This is the end of
  // the pause that keeps a trap with this number from getting there; it is past if none is needed.
  Clock::time_point end_of_pause(uint16_t trap) const;

 private:
  struct Streak {
    uint16_t trap = 0;
    unsigned count = 0;
    Clock::time_point last;
  };

  uint64_t changes_ = 0;
  std::map<PortAddress, std::deque<Clock::time_point>> discoveries_;
  std::map<std::pair<PortAddress, uint64_t>, uint32_t> sm_states_;  // By who asked, and whom.
  std::map<std::string, Streak> streaks_;                           // By the whole Notice.
};

}  // namespace ibconform::lab
