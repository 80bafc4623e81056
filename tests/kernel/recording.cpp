#include "tests/kernel/recording.h"

#include <charconv>
#include <cstring>
#include <fstream>

namespace ibconform {
namespace {

constexpr size_t word_size = 4;

Bytes from_hex(const std::string& text) {
  Bytes bytes(text.size() / 2);
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::from_chars(&text[2 * at], &text[2 * at + 2], bytes[at], 16);
  }
  return bytes;
}

// The kernel fills in the TID's upper half and the RMPP header, and pads what is not RMPP.
Bytes essence_of(ByteView mad) {
  Bytes request(mad.begin(), mad.end());
  if (!SaHeader::from(mad).uses_rmpp()) request.resize(mad_size);
  SaHeader::tid_high.write(request, 0);
  SaHeader::tid.write(request, 0);
  std::fill(&request[common_header_size], &request[SaHeader::sm_key.offset / 8], 0);
  return request;
}

void replace_word(Bytes& mad, const Bytes& old, ByteView fresh) {
  for (size_t at = SaHeader::size; at + word_size <= mad.size(); at += word_size) {
    if (std::memcmp(&mad[at], old.data(), word_size) == 0) std::ranges::copy(fresh, &mad[at]);
  }
}

}  // namespace

Recording::Recording(const std::string& path) {
  std::ifstream file(path);
  std::map<uint32_t, size_t> by_tid;
  size_t last_write = 0;
  for (std::string direction, hex; file >> direction >> hex;) {
    const Bytes mad = from_hex(hex);
    const SaHeader header = SaHeader::from(mad);
    const Method method = header[SaHeader::method];
    if (method == Method::report) {
      exchanges_.at(last_write).reports.push_back(mad);
    } else if (direction == "<") {
      exchanges_.at(by_tid.at(header[SaHeader::tid])).reply = mad;
    } else if (!is_response(method)) {
      if (method == Method::set || method == Method::remove) last_write = exchanges_.size();
      by_tid[header[SaHeader::tid]] = exchanges_.size();
      exchanges_.push_back({essence_of(mad)});
    }
  }
  index();
}

void Recording::index() {
  by_request_.clear();
  for (Exchange& exchange : exchanges_) by_request_[exchange.request].push_back(&exchange);
}

// Each run marks what it creates with a random word. The first request that differs from the next
// one recorded by that word alone tells what it is this time.
void Recording::learn_run_tag(const Bytes& request) {
  for (const Exchange& candidate : exchanges_) {
    if (candidate.played || candidate.request.size() != request.size()) continue;
    const size_t differs = std::ranges::mismatch(request, candidate.request).in1 - request.begin();
    const size_t at = differs / word_size * word_size;
    const Bytes old(&candidate.request[at], &candidate.request[at] + word_size);
    const ByteView fresh(&request[at], word_size);
    Bytes retagged = candidate.request;
    replace_word(retagged, old, fresh);
    if (retagged != request) continue;
    for (Exchange& exchange : exchanges_) {
      replace_word(exchange.request, old, fresh);
      replace_word(exchange.reply, old, fresh);
      for (Bytes& report : exchange.reports) replace_word(report, old, fresh);
    }
    tag_learnt_ = true;
    return index();
  }
}

std::optional<Exchange> Recording::play(ByteView mad) {
  const Bytes request = essence_of(mad);
  if (!by_request_.contains(request) && !tag_learnt_) learn_run_tag(request);
  const auto found = by_request_.find(request);
  if (found == by_request_.end()) return std::nullopt;
  for (Exchange* exchange : found->second) {
    if (exchange->played) continue;
    exchange->played = true;
    return *exchange;
  }
  return Exchange{request, found->second.back()->reply};
}

}  // namespace ibconform
