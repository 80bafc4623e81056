// What OpenSM answered in the lab, looked up by request.
#pragma once

#include <map>

#include "harness/wire/mad.h"

namespace ibconform {

struct Exchange {
  Bytes request;  // Without its TID.
  Bytes reply;    // Empty if none came.
  std::vector<Bytes> reports;
  bool played = false;
};

class Recording {
 public:
  // Reads a `mads` file of recorder.cpp.
  explicit Recording(const std::string& path);

  // A request that was asked several times gets its answers in order, and then the last again.
  // Nothing if it was never asked.
  std::optional<Exchange> play(ByteView request);

 private:
  void index();
  void learn_run_tag(const Bytes& request);

  std::vector<Exchange> exchanges_;
  std::map<Bytes, std::vector<Exchange*>> by_request_;
  bool tag_learnt_ = false;
};

}  // namespace ibconform
