// Which kinds of request the SA ignores while it answers others. Each has had every chance once,
// and from then on is given only a few times what the slowest answer took.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "harness/sa/request.h"
#include "harness/transport/mad_port.h"
#include "harness/wire/records.h"

namespace ibconform {

class Deafness {
 public:
  explicit Deafness(unsigned attempts) : attempts_(attempts) {}

  void answer_took(Clock::duration time) {
    slowest_ = std::max(slowest_, std::chrono::ceil<Milliseconds>(time));
  }
  void answered(const Request& request) { misses_.erase(kind_of(request)); }
  void missed(const Request& request) {
    // ClassPortInfo tells whether the SA is there at all, so it always gets its full time.
    if (request.layout == &ClassPortInfo::layout || ++misses_[kind_of(request)] < attempts_) return;
    // A hardened SA is right to ignore the untrusted.
    if (ignored_.insert(kind_of(request)).second && request.trust == Trust::best)
      ++wrongly_ignored_;
  }

  // Once two kinds are ignored, one miss is enough to suspect a third.
  bool suspects(const Request& request) const {
    const Kind kind = kind_of(request);
    return ignored_.contains(kind) || (wrongly_ignored_ >= 2 && misses_.contains(kind));
  }
  Milliseconds timeout_for(const Request& request, Milliseconds full) const {
    return suspects(request) ? std::min(std::max(8 * slowest_, full / 20), full) : full;
  }

 private:
  using Kind = std::tuple<const Layout*, Method, Trust>;
  static Kind kind_of(const Request& request) {
    return {request.layout, request.method, request.trust};
  }

  unsigned attempts_;
  Milliseconds slowest_{1};
  std::map<Kind, unsigned> misses_;  // In a row.
  std::set<Kind> ignored_;
  unsigned wrongly_ignored_ = 0;
};

}  // namespace ibconform
