// The owner of every write: it records each before it is sent, keeps off what others hold, and
// undoes what this run made.
#pragma once

#include <set>

#include "harness/sa/journal.h"
#include "harness/sa/writer.h"

namespace ibconform {

class Ledger {
 public:
  Ledger(Exchanger& exchanger, const ClientOptions& options);

  uint32_t run_tag() const { return run_tag_; }
  // Whether a write names a group or service that only this run could know of.
  bool is_own(const Request& write) const;
  // The JoinState bits that this run may hold in the group that a write names.
  uint8_t held(const Request& write) const;

  // With `may_be_ignored`, silence is an outcome and the write is sent only once.
  std::optional<AnyReply> write(const Request& request, bool may_be_ignored);

  void keep_all();
  std::vector<std::string> undo(bool kept_too);
  Client::Recovery recover();

 private:
  struct Entry {
    Request creation;
    uint64_t order;
    uint64_t journal_number = 0;  // 0 where another entry covers it.
    uint8_t held = 0;             // A membership's JoinState; 1 for anything else that was made.
    bool uncertain = false;       // An answer was lost, so `held` may be wrong.
    bool kept = false;
    bool stuck = false;  // An undo has failed.
  };

  void refuse_if_foreign(const Request& write);
  void refuse_if_stuck(const Request& creation) const;
  Entry& record(const Request& creation, bool journalled);
  void settle(const Request& write, const AnyReply& reply);
  void drop_strays(const Request& join);
  void lock_subscriptions();

  Exchanger& exchanger_;
  Writer writer_;
  ClientOptions options_;
  uint32_t run_tag_;
  std::optional<Journal> journal_;
  std::map<Bytes, Entry> entries_;  // By subject.
  std::set<Gid> assigned_mgids_;
  uint64_t next_order_ = 0;
  std::optional<Descriptor> subscription_lock_;
};

}  // namespace ibconform
