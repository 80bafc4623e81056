#include "harness/sa/answer_memo.h"

#include "harness/wire/records.h"

namespace ibconform {
namespace {

constexpr size_t largest_kept_reply = 64 << 10;
constexpr size_t most_kept_bytes = 8 << 20;

// These change with no sweep, so nothing would show that an answer had grown old.
bool changes_between_sweeps(const Layout* layout) {
  return layout == &McMemberRecord::layout || layout == &ServiceRecord::layout ||
         layout == &InformInfoRecord::layout;
}

}  // namespace

void AnswerMemo::forget() {
  kept_.clear();
  bytes_ = 0;
}

std::optional<AnyReply> AnswerMemo::recall(const Request& request) {
  const auto found = kept_.find(key_of(request));
  if (found == kept_.end() || found->second.last_case == case_) return std::nullopt;
  found->second.last_case = case_;
  return found->second.reply;
}

void AnswerMemo::keep(const AnyReply& reply) {
  const Layout* layout = reply.request.layout;
  const size_t bytes = sizeof(Kept) + 2 * mad_size + reply.table.size() * layout->stride();
  if (changes_between_sweeps(layout) || bytes > largest_kept_reply) return;
  // What is repeated is nearly always recent.
  if (bytes_ + bytes > most_kept_bytes) forget();
  if (kept_.insert_or_assign(key_of(reply.request), Kept{reply, case_}).second) bytes_ += bytes;
}

}  // namespace ibconform
