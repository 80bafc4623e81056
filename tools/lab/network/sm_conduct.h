// What an SM is doing, to judge by its packets alone.
#pragma once

#include <map>
#include <set>

#include "tools/lab/process/packet.h"
#include "tools/lab/process/process.h"
#include "tools/lab/process/protocol.h"

namespace ibconform::lab {

// The last time that an SM became master.
struct Takeover {
  Clock::time_point woke;      // It started, or stopped being standby.
  Clock::time_point up;        // Its SA first answered.
  bool after_silence = false;  // It had polled the master in vain.
};

// Whether another SM has shown it an sm_key that is not its own.
enum class OtherKey { fine, different, withheld };

struct SmFacts {
  enum class Role { discovering, standby, master };

  pid_t process = 0;  // The one that has opened the SM's port, once one has.
  Role role = Role::discovering;
  // It has told the lab that it is standby, or that it is master and then answered a query; and it
  // has begun nothing since.
  bool has_rested = false;
  bool has_shown_role = false;  // It has given its SMInfo, likewise.
  bool has_lost_set = false;    // Its last sweep has left a port or a table unwritten.
  bool sees_port_down = false;
  OtherKey other_key = OtherKey::fine;
  Takeover takeover;

  // These go on through restarts.
  unsigned terms = 0;   // How often it has become master.
  unsigned sweeps = 0;  // How often it has begun to discover the fabric.
  unsigned last_whole =
      0;                  // The last of those that configured it, and has been followed by another.
  uint64_t activity = 0;  // Its SMPs, and the orders that it is given.
  uint64_t progress = 0;  // Its sweeps and its Sets.
  uint64_t queries = 0;   // Those that programs have sent its SA.
};

class SmConduct {
 public:
  const SmFacts& facts() const { return facts_; }

  // Whatever is still heard of the last program does not count.
  void expect_new_program();
  void note_program(pid_t process, const PortStatus& port);

  void note_discovery();
  void note_request(Packet& smp);
  void note_answer(Packet& request, Packet& reply);
  void note_loss(Packet& request);
  // Another SM, or anybody else, has sent it this request.
  void note_arrival(Packet& request);
  // Whether it cannot be at rest while this request of its own is unanswered.
  bool waits_for(Packet& request) const;

  // The lab's two questions. Ask them only of an SM that is idle: OpenSM looks its own port up for
  // SMInfo without a lock.
  Packet ask_for_sm_info() const;
  Packet ask_for_own_path(uint16_t lid) const;
  // Takes note of a response of the SM. Returns whether it answers one of those.
  bool takes_response(Packet& response);

 private:
  void stir();
  void become(SmFacts::Role role);
  void take_sm_info(const uint8_t* info);
  void compare_keys();

  SmFacts facts_;
  uint32_t round_ = 0;       // An answer from an earlier one says nothing of now.
  bool has_set_ = false;     // In this sweep.
  bool has_served_ = false;  // In this term.
  std::set<std::string> lost_sets_;
  uint64_t guid_ = 0;
  uint32_t port_number_ = 0;
  uint64_t m_key_ = 0;
  uint64_t sm_key_ = 0;
  std::map<uint64_t, uint64_t> others_keys_;  // By port GUID.
};

}  // namespace ibconform::lab
