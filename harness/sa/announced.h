// Requests that the SA may ignore, sent side by side. Each gets the attempts and the timeouts that
// it would get alone, so the wait is shorter and the outcome the same.
#pragma once

#include <map>

#include "harness/sa/exchanger.h"

namespace ibconform {

// One lost answer is not silence, but a wrong key is an alarm each time.
inline unsigned attempts_for_silence(const Request& request) {
  return request.trust == Trust::wrong_key ? 1 : 2;
}

class Announced {
 public:
  struct Outcome {
    std::optional<AnyReply> reply;  // Nothing for silence.
  };

  // `admit` throws for a request that may not be sent now.
  Announced(Exchanger& exchanger, std::function<void(const Request&)> admit)
      : exchanger_(exchanger), admit_(std::move(admit)) {}

  void add(const Request& request);
  // Each outcome is given once. Without one, the request has to be sent by itself.
  std::optional<Outcome> take(const Request& request);

 private:
  using Key = std::pair<Trust, Bytes>;
  static Key key_of(const Request& request) { return {request.trust, request.encode(0, 0)}; }
  std::vector<Request> admitted();
  void send(std::vector<Request> open);

  Exchanger& exchanger_;
  std::function<void(const Request&)> admit_;
  std::map<Key, Request> waiting_;
  std::map<Key, Outcome> outcomes_;
};

}  // namespace ibconform
