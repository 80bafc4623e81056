#include "harness/watch/troubles.h"

#include <algorithm>

namespace ibconform::watching {

void Troubles::confirm_within(Span span) {
  bool is_known = false;
  for (auto each = all_.rbegin(); each != all_.rend() && each->span.to >= span.from; ++each) {
    if (!each->span.overlaps(span) || each->standing == Standing::cleared) continue;
    each->standing = Standing::confirmed;
    is_known = true;
  }
  if (!is_known) all_.push_back({span, Standing::confirmed});
}

void Troubles::settle(double before, bool master_ran_on) {
  for (; settled_ < all_.size() && all_[settled_].span.to <= before; ++settled_) {
    Standing& standing = all_[settled_].standing;
    if (standing == Standing::suspected && master_ran_on) standing = Standing::cleared;
  }
}

bool Troubles::any_in(Span span, Standing least) const {
  const auto first = std::ranges::lower_bound(all_, span.from, {},
                                              [](const Trouble& each) { return each.span.to; });
  return std::any_of(first, all_.end(), [&](const Trouble& each) {
    return each.standing >= least && each.span.overlaps(span);
  });
}

}  // namespace ibconform::watching
