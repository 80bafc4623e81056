#include "tools/lab/behaviour/interview.h"

#include "harness/sa/safety.h"
#include "tools/lab/behaviour/queries.h"

namespace ibconform::lab {
namespace {

Sample sample_for(const Request& request, const Asker& asker, uint32_t serial) {
  return {.channel = Channel::answer,
          .fields = static_cast<uint32_t>(fields_named_by(request)),
          .serial = serial,
          .attribute = std::string(request.layout->name),
          .object = asker.name,
          .request = request.describe()};
}

std::optional<AnyReply> reply_in(const Request& request, const std::string& answer) {
  if (answer.empty()) return std::nullopt;
  try {
    std::vector<ReplyDefect> defects;
    return decode_reply(request, view_of(answer).subspan(Envelope::size), defects);
  } catch (const MalformedReply&) {
    return std::nullopt;  // Its bytes are compared all the same.
  }
}

}  // namespace

bool Interview::is_harmless(const Request& request) {
  uint8_t held = 0;
  if (request.layout == &McMemberRecord::layout && !request.is_query()) {
    const auto member = McMemberRecord::from(request.payload);
    uint8_t& states = join_states_[member[McMemberRecord::mgid]];
    if (request.method == Method::set) states |= member[McMemberRecord::join_state];
    held = states;
  }
  return hazard(request, {LocalPort{}, shape_, true, held}).empty();
}

void Interview::learn(const AnyReply& reply) {
  shape_.learn(reply);
  if (&reply.table.layout() != &McMemberRecord::layout) return;
  for (const McMemberRecord& member : reply.table.as<McMemberRecord>()) {
    join_states_[member[McMemberRecord::mgid]] |= member[McMemberRecord::join_state];
  }
}

// Call it under the server's lock.
bool Interview::send(MadLayer& layer, uint64_t key, const Asker& asker, const Request& request) {
  const Bytes mad = request.encode(++last_tid_, request.trust == Trust::best        ? key
                                                : request.trust == Trust::untrusted ? 0
                                                                                    : ~key);
  Packet packet{std::string(envelope_size, '\0').append(mad.begin(), mad.end())};
  packet.resize(std::max(packet.length(), mad_size));
  const PortStatus port = layer.hardware().status(asker.port);
  packet.address() = {
      .qpn = htobe32(1),
      .lid = htobe16(port.sm_lid),
      .sl = static_cast<uint8_t>(asker.uses_grh ? port.sm_sl ^ 1 : port.sm_sl),
      .grh_present = static_cast<uint8_t>(asker.uses_grh),
      .pkey_index = layer.hardware().index_admitting(asker.port, raw(default_pkey)).value_or(0)};
  return layer.send_for_driver(asker.port, std::move(packet));
}

std::vector<Interview::Question> Interview::questions_of(const Asker& asker,
                                                         const std::vector<Request>& requests) {
  std::vector<Question> all;
  for (const Request& request : requests) {
    ++serial_;
    if (!is_harmless(request)) continue;
    all.push_back({request, sample_for(request, asker, serial_)});
    if (!request.is_query() || !narrows_(all.back().sample)) continue;
    for (const Request& narrower : narrower_queries(request)) {
      if (is_harmless(narrower)) all.push_back({narrower, sample_for(narrower, asker, serial_)});
    }
  }
  return all;
}

std::vector<AnyReply> Interview::ask(SubnetManager& sm, const Asker& asker,
                                     const std::vector<Request>& requests) {
  std::vector<Question> questions = questions_of(asker, requests);
  const uint64_t key = sm.setup.settings.number("sa_key");
  uint32_t tid = last_tid_;
  bool has_a_way = false;
  lab_.network().with_layer([&](MadLayer& layer) {
    for (const Question& each : questions) send(layer, key, asker, each.request);
    has_a_way = send(layer, key, asker, Query<ClassPortInfo>().untrusted().request(Method::get));
  });
  if (!has_a_way && sm.phase() != SmPhase::dead) return {};
  wait_at_most(sm.setup.patience, [&] {
    return tap_.await_answer(last_tid_, std::chrono::milliseconds(50)) ||
           sm.phase() == SmPhase::dead;
  });
  if (tap_.take_answer(last_tid_).empty()) throw SmGone();

  std::vector<AnyReply> replies;
  for (Question& each : questions) {
    each.sample.value = tap_.take_answer(++tid);
    if (auto reply = reply_in(each.request, each.sample.value)) {
      learn(replies.emplace_back(std::move(*reply)));
    }
    note_(std::move(each.sample));
  }
  return replies;
}

}  // namespace ibconform::lab
