// An SA ignores a wrong key and logs an alarm, and a new master may have another. So after any
// trouble the key goes out on one small request, and on no other until that has been answered.
#pragma once

namespace ibconform::watching {

class KeyGuard {
 public:
  explicit KeyGuard(bool given) : state_(given ? State::unproven : State::none) {}

  bool given() const { return state_ != State::none; }
  bool needs_proof() const { return state_ == State::unproven; }
  bool usable() const { return state_ == State::proven; }
  bool refused() const { return state_ == State::refused; }
  bool ever_proven() const { return ever_proven_; }

  void doubt() {
    if (state_ == State::proven) state_ = State::unproven;
  }
  // Another SM may be answering, or the key is new, so even a key that was refused gets a new try.
  void start_afresh() {
    if (state_ != State::none) state_ = State::unproven;
    misses_ = 0;
  }
  void answered() {
    state_ = State::proven;
    ever_proven_ = true;
    misses_ = 0;
  }
  // While the SA answered others. A key that has worked is not given up for one lost packet.
  void ignored() {
    if (++misses_ >= (ever_proven_ ? 2 : 1)) state_ = State::refused;
  }

 private:
  enum class State { none, unproven, proven, refused };

  State state_;
  bool ever_proven_ = false;
  unsigned misses_ = 0;
};

}  // namespace ibconform::watching
