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

double Troubles::likely_moment_in(Span span) const {
  const Trouble* trouble = first_in(span, Standing::suspected);
  return trouble ? std::max(span.from, trouble->span.from) : span.from;
}

const Troubles::Trouble* Troubles::first_in(Span span, Standing least) const {
  const auto first = std::ranges::lower_bound(all_, span.from, {},
                                              [](const Trouble& each) { return each.span.to; });
  const auto found = std::find_if(first, all_.end(), [&](const Trouble& each) {
    return each.standing >= least && each.span.overlaps(span);
  });
  return found == all_.end() ? nullptr : &*found;
}

}  // namespace ibconform::watching
