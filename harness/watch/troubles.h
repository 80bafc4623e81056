// The times at which the SA may have lost its memory.
#pragma once

#include <vector>

#include "harness/watch/timeline.h"

namespace ibconform::watching {

// Spans come in order of their ends.
class Troubles {
 public:
  // Requests were lost, or this program was blind. It counts until the master has been heard.
  void suspect(Span span) { all_.push_back({span, Standing::suspected}); }
  // The SM was replaced at some moment of the span. Trouble that is known there is taken to be it.
  void confirm_within(Span span);
  // Decides what was suspected before that moment.
  void settle(double before, bool master_ran_on);

  bool any_in(Span span) const { return any_in(span, Standing::suspected); }
  // Also what has been cleared.
  bool was_suspected_in(Span span) const { return any_in(span, Standing::cleared); }

 private:
  enum class Standing { cleared, suspected, confirmed };
  struct Trouble {
    Span span;
    Standing standing;
  };

  bool any_in(Span span, Standing least) const;

  std::vector<Trouble> all_;
  size_t settled_ = 0;
};

}  // namespace ibconform::watching
