// Which members of a set can be reached with some keys. The members are numbered from 0, and may be
// hosts or classes. Most questions are settled by the sizes of partitions, and the rest take the
// members 64 at a time, once for each set of keys.
#pragma once

#include <map>
#include <unordered_map>

#include "harness/wire/field.h"

namespace ibconform {

class MemberBits {
 public:
  explicit MemberBits(size_t size = 0) : words_((size + 63) / 64) {}

  void add(size_t member) { words_[member / 64] |= bit(member % 64); }
  bool has(size_t member) const { return (words_[member / 64] & bit(member % 64)) != 0; }
  // Both take a set of the same size.
  void add(const MemberBits& others);
  void remove(const MemberBits& others);

  size_t count() const;
  std::vector<size_t> list() const;

 private:
  std::vector<uint64_t> words_;
};

class Audience {
 public:
  explicit Audience(size_t size) : size_(size) {}

  // In order of member, and before the first question.
  void add(size_t member, std::span<const PKey> keys);

  // In these two, `own` is the member that asks, if it is one. It need not reach itself.
  bool hears(PKey key, std::optional<size_t> own) const;
  bool all_hear(const std::vector<PKey>& keys, std::optional<size_t> own);
  MemberBits reached_by(std::span<const PKey> keys);

 private:
  struct Listeners {
    std::vector<uint32_t> members;
    std::optional<MemberBits> bits;  // Made when a long list is first needed.
  };
  struct Unreached {
    size_t count = 0;
    size_t first = 0;
  };

  size_t size_;
  std::unordered_map<PKey, Listeners> by_speakers_key_;
  std::map<std::vector<PKey>, Unreached> unreached_;
};

}  // namespace ibconform
