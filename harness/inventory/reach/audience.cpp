#include "harness/inventory/reach/audience.h"

#include <bit>

namespace ibconform {

void MemberBits::add(const MemberBits& others) {
  for (size_t at = 0; at < words_.size(); ++at) words_[at] |= others.words_[at];
}

void MemberBits::remove(const MemberBits& others) {
  for (size_t at = 0; at < words_.size(); ++at) words_[at] &= ~others.words_[at];
}

size_t MemberBits::count() const {
  size_t total = 0;
  for (const uint64_t word : words_) total += word == 0 ? 0 : std::popcount(word);
  return total;
}

std::vector<size_t> MemberBits::list() const {
  std::vector<size_t> members;
  for (size_t at = 0; at < words_.size(); ++at) {
    for (uint64_t word = words_[at]; word != 0; word &= word - 1) {
      members.push_back(64 * at + std::countr_zero(word));
    }
  }
  return members;
}

void Audience::add(size_t member, std::span<const PKey> keys) {
  for (const PKey key : keys) {
    for (const PKey speakers : {as_full_member(key), PKey{partition_of(key)}}) {
      if (!can_talk(key, speakers)) continue;
      std::vector<uint32_t>& members = by_speakers_key_[speakers].members;
      if (members.empty() || members.back() != member) members.push_back(member);
    }
  }
}

bool Audience::hears(PKey key, std::optional<size_t> own) const {
  const auto found = by_speakers_key_.find(key);
  if (found == by_speakers_key_.end()) return false;
  return found->second.members.size() > 1 || found->second.members.front() != own;
}

bool Audience::all_hear(const std::vector<PKey>& keys, std::optional<size_t> own) {
  size_t at_most = own ? 1 : 0;
  for (const PKey key : keys) {
    const auto found = by_speakers_key_.find(key);
    if (found == by_speakers_key_.end()) continue;
    if (found->second.members.size() == size_) return true;
    at_most += found->second.members.size();
  }
  if (at_most < size_) return false;

  const auto [entry, is_new] = unreached_.try_emplace(keys);
  Unreached& unreached = entry->second;
  if (is_new) {
    const MemberBits reached = reached_by(keys);
    unreached.count = size_ - reached.count();
    while (unreached.count == 1 && reached.has(unreached.first)) ++unreached.first;
  }
  return unreached.count == 0 || (unreached.count == 1 && unreached.first == own);
}

MemberBits Audience::reached_by(std::span<const PKey> keys) {
  MemberBits reached(size_);
  for (const PKey key : keys) {
    const auto found = by_speakers_key_.find(key);
    if (found == by_speakers_key_.end()) continue;
    auto& [members, bits] = found->second;
    if (!bits) {
      MemberBits& into = members.size() > size_ / 64 ? bits.emplace(size_) : reached;
      for (const uint32_t member : members) into.add(member);
    }
    if (bits) reached.add(*bits);
  }
  return reached;
}

}  // namespace ibconform
