// Puts requests to the SA of a lab from any port, and writes down the answers. The SM must run with
// one thread, and so answer in order: silence is then known once a later request has its answer.
#pragma once

#include "harness/sa/fabric_shape.h"
#include "tools/lab/behaviour/wiretap.h"
#include "tools/lab/core/lab.h"

namespace ibconform::lab {

// The SM has died, or has stopped answering.
struct SmGone {};

struct Asker {
  PortAddress port;
  std::string name;
  bool uses_grh = false;  // And an SL other than the SM's.
};

class Interview {
 public:
  using Note = std::function<void(Sample)>;
  // Says whether to follow a query with its narrower forms.
  using Narrows = std::function<bool(const Sample&)>;

  Interview(Lab& lab, Wiretap& tap, Note note, Narrows narrows)
      : lab_(lab), tap_(tap), note_(std::move(note)), narrows_(std::move(narrows)) {}

  // What the SA client never sends is left out. Returns the answers that can be read, or none if
  // the port has no way to the SA. Throws SmGone.
  std::vector<AnyReply> ask(SubnetManager& sm, const Asker& asker,
                            const std::vector<Request>& requests);

 private:
  struct Question {
    Request request;
    Sample sample;
  };

  bool is_harmless(const Request& request);
  std::vector<Question> questions_of(const Asker& asker, const std::vector<Request>& requests);
  bool send(MadLayer& layer, uint64_t key, const Asker& asker, const Request& request);
  void learn(const AnyReply& reply);

  Lab& lab_;
  Wiretap& tap_;
  Note note_;
  Narrows narrows_;
  FabricShape shape_;
  std::map<Gid, uint8_t> join_states_;  // All that any port may hold, by group.
  uint32_t serial_ = 0;                 // The same in every run, whatever is left out or added.
  uint32_t last_tid_ = 0;
};

}  // namespace ibconform::lab
