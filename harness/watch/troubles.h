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

  bool any_in(Span span) const { return first_in(span, Standing::suspected) != nullptr; }
  // Of something that went during the span: the start of the first trouble there, or else its own.
  double likely_moment_in(Span span) const;
  // Also what has been cleared.
  bool was_suspected_in(Span span) const { return first_in(span, Standing::cleared) != nullptr; }

 private:
  enum class Standing { cleared, suspected, confirmed };
  struct Trouble {
    Span span;
    Standing standing;
  };

  const Trouble* first_in(Span span, Standing least) const;

  std::vector<Trouble> all_;
  size_t settled_ = 0;
};

}  // namespace ibconform::watching
