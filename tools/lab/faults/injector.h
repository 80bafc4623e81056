// Puts the active faults into the MADs that an SM receives and sends. Not thread-safe.
#pragma once

#include "tools/lab/faults/conditions.h"

namespace ibconform::faults {

// A MAD on its way to a client.
struct Delivery {
  Bytes mad;
  unsigned copies = 0;  // 0 if it is lost.
  std::chrono::milliseconds delay{0};
};

// What becomes of a request: it goes on, it is answered in the SM's place, or neither.
struct Passage {
  std::optional<Bytes> to_sm;
  Lid seen_as{};  // The source LID that the SM is to see.
  Delivery answer;
};

class Injector {
 public:
  // Throws UsageError for a name that is not in the catalogue.
  Injector(const std::vector<std::string>& names, uint64_t sa_key);
  Injector(const Injector&) = delete;
  Injector& operator=(const Injector&) = delete;

  Passage on_request(Lid source, ByteView mad);
  // For a reply or a Report. `destination` is put right if the request was seen as another's.
  Delivery on_reply(Lid& destination, ByteView mad);

 private:
  struct Pending {
    Exchange exchange;
    std::vector<Fault*> faults;
  };

  Pending begin(Lid client, ByteView mad);
  static Delivery finish(Pending& pending);

  uint64_t sa_key_;
  Dice dice_;
  Memory memory_;
  std::vector<Fault> faults_;
  std::map<std::pair<Lid, uint64_t>, Pending> pending_;  // By the LID that the SM saw, and TID.
};

}  // namespace ibconform::faults
