// What the client has learnt of the fabric from the replies that passed through it: enough to
// tell how large an answer would be, and which ports exist.
#pragma once

#include <unordered_map>

#include "harness/sa/reply.h"

namespace ibconform {

class FabricShape {
 public:
  struct Port {
    Guid guid{};
    bool is_switch = false;
    uint8_t port_count = 0;
    uint8_t guid_capacity = 0;
  };

  void learn(const AnyReply& reply);

  // Whether the whole node table has been seen.
  bool known() const { return end_ports_ > 0; }
  // An SM that was away may have handed out the LIDs anew. The next node table ends the doubt.
  void doubt() { in_doubt_ = true; }
  bool in_doubt() const { return in_doubt_; }
  const Port* find(Lid base_lid) const;

  // An upper estimate of what the SA builds for a request. For a Get, it builds the table too.
  size_t reply_bytes(const Request& request) const;

 private:
  size_t record_count(const Request& request) const;

  std::unordered_map<Lid, Port> ports_;
  size_t end_ports_ = 0;
  size_t switches_ = 0;
  size_t switch_ports_ = 0;
  size_t pkey_blocks_ = 0;
  size_t top_lid_ = 0;
  size_t groups_ = 0;
  bool in_doubt_ = false;
};

}  // namespace ibconform
