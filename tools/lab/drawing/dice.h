// Chance that is the same for the same seed, on any machine.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string_view>

namespace ibconform::lab {

// SplitMix64. It costs nothing to seed, so each request has dice of its own, and one that is drawn
// otherwise does not change those after it.
class Dice {
 public:
  explicit Dice(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    uint64_t value = state_ += 0x9e37'79b9'7f4a'7c15;
    value = (value ^ value >> 30) * 0xbf58'476d'1ce4'e5b9;
    value = (value ^ value >> 27) * 0x94d0'49bb'1331'11eb;
    return value ^ value >> 31;
  }
  uint64_t below(uint64_t limit) { return bits() % limit; }
  bool percent(unsigned chance) { return below(100) < chance; }
  Dice fork() { return Dice(bits()); }
  // Others for each name, and the same whichever other names are asked for.
  Dice of(std::string_view name) const {
    uint64_t seed = state_;
    for (const char letter : name) seed = Dice(seed + letter).bits();
    return Dice(seed);
  }

  template <class Range>
  auto pick(const Range& all) {
    return all[below(std::size(all))];
  }
  template <class Range>
  void shuffle(Range& all) {
    for (size_t left = all.size(); left > 1; --left) std::swap(all[left - 1], all[below(left)]);
  }
  uint64_t one_of(std::initializer_list<uint64_t> all) { return all.begin()[below(all.size())]; }

 private:
  uint64_t state_;
};

}  // namespace ibconform::lab
