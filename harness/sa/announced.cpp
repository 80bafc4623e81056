#include "harness/sa/announced.h"

#include <utility>

#include "harness/sa/writer.h"

namespace ibconform {

// A write that can leave something behind must pass the ledger, and the others need a proof first.
void Announced::add(const Request& request) {
  const bool goes_alone =
      request.is_query() ? reaches_first_block(request) || request.layout == &SlToVlRecord::layout
                         : !subject_of(request).empty();
  if (!goes_alone && !outcomes_.contains(key_of(request)))
    waiting_.emplace(key_of(request), request);
}

std::optional<Announced::Outcome> Announced::take(const Request& request) {
  if (waiting_.contains(key_of(request))) send(admitted());
  auto found = outcomes_.extract(key_of(request));
  return found ? std::optional(std::move(found.mapped())) : std::nullopt;
}

std::vector<Request> Announced::admitted() {
  std::vector<Request> requests;
  for (const auto& [key, request] : std::exchange(waiting_, {})) {
    try {
      admit_(request);
      requests.push_back(request);
    } catch (const Refused&) {
      // It is refused again when its turn comes.
    }
  }
  return requests;
}

// Whatever is not plain, such as BUSY or an SA that was away, leaves the request without an
// outcome.
void Announced::send(std::vector<Request> open) {
  for (unsigned attempt = 1; !open.empty(); ++attempt) {
    std::vector<std::optional<AnyReply>> replies;
    try {
      replies = exchanger_.ask_each_once(open);
    } catch (const MalformedReply&) {
      return;
    }
    if (!exchanger_.await_sa(open.front())) return;
    std::vector<Request> again;
    for (size_t index = 0; index < open.size(); ++index) {
      std::optional<AnyReply>& reply = replies[index];
      if (!reply && attempt < attempts_for_silence(open[index])) {
        again.push_back(open[index]);
      } else if (!reply || !is_busy(reply->status)) {
        outcomes_[key_of(open[index])] = {std::move(reply)};
      }
    }
    open = std::move(again);
  }
}

}  // namespace ibconform
