// Answers that one case of a run has had, for later cases that would send the very same query.
// A case that repeats its own query is always asking the SA, since it can only mean to.
#pragma once

#include <map>
#include <optional>

#include "harness/sa/client.h"

namespace ibconform {

class AnswerMemo {
 public:
  void begin_case() { ++case_; }
  void forget();

  // The answer that an earlier case had, unless this case has used it already.
  std::optional<AnyReply> recall(const Request& request);
  // Passes over large replies, and records that other hosts may change at any moment.
  void keep(const AnyReply& reply);

 private:
  using Key = std::pair<Trust, Bytes>;
  struct Kept {
    AnyReply reply;
    size_t last_case;
  };
  static Key key_of(const Request& request) { return {request.trust, request.encode(0, 0)}; }

  std::map<Key, Kept> kept_;
  size_t bytes_ = 0;
  size_t case_ = 0;
};

// While it lives, the client uses this memo. With none, every query goes to the SA.
class UsingMemo {
 public:
  UsingMemo(Client& client, AnswerMemo* memo) : client_(client), before_(client.use_memo(memo)) {}
  UsingMemo(const UsingMemo&) = delete;
  UsingMemo& operator=(const UsingMemo&) = delete;
  ~UsingMemo() { client_.use_memo(before_); }

  AnswerMemo* before() const { return before_; }

 private:
  Client& client_;
  AnswerMemo* before_;
};

}  // namespace ibconform
