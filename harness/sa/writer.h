// Sends Sets and Deletes, and knows how to find and remove each kind of thing that they create.
#pragma once

#include "harness/sa/exchanger.h"

namespace ibconform {

// Whether a write creates or adds to something, rather than removing it.
bool is_creation(const Request& write);
// A join that leaves the choice of MGID to the SA.
bool asks_for_mgid(const Request& write);
// Equal for two writes that name the same membership, service, subscription or alias slots.
// Empty for a write that names none of these.
Bytes subject_of(const Request& write);
// "the membership of ff12::1 for fe80::2", for people.
std::string describe_subject(const Request& write);

class Writer {
 public:
  Writer(Exchanger& exchanger, double write_rate)
      : exchanger_(exchanger), pacer_(exchanger.world(), write_rate) {}

  // Nothing if the answer was lost, in which case the write may have happened.
  std::optional<AnyReply> send(const Request& write);
  // For a write that is safe to repeat.
  AnyReply insist(const Request& write);

  // Whether the SA holds what `write` names.
  bool exists(const Request& write);
  // Removes what `creation` made, if it did. `held` is the JoinState, where that is known.
  // Returns whether there was anything; throws CouldNotTest if it is still there.
  bool undo(const Request& creation, uint8_t held = 0);
  // The memberships that joins with MGID 0 and this one's Q_Key have made.
  std::vector<Request> assigned_groups(const Request& join);

 private:
  Table look_up(const AnyQuery& query);
  bool remove(const Request& creation, uint8_t held);
  void remove_whatever_is_there(const Request& creation);
  AnyReply change_membership(Method method, const Request& join, uint8_t state);

  Exchanger& exchanger_;
  Pacer pacer_;
};

}  // namespace ibconform
