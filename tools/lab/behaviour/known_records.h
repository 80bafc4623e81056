// What an SA has told of its fabric, from which requests take values that mean something there.
#pragma once

#include <map>

#include "harness/sa/reply.h"
#include "tools/lab/drawing/dice.h"
#include "tools/lab/model/blueprint.h"

namespace ibconform::lab {

struct KnownPort {
  Gid gid;
  Lid lid{};
  uint8_t lmc = 0;
  bool is_switch = false;
};

// The numbers in the SM's QoS policy: service ids, classes and the ends of their ranges.
std::vector<uint64_t> numbers_in_policy(const Blueprint& blueprint);

class KnownRecords {
 public:
  explicit KnownRecords(std::vector<uint64_t> numbers) : numbers_(std::move(numbers)) {}

  // These replace what was known of their types of record.
  void learn(const std::vector<AnyReply>& tables);

  const std::vector<KnownPort>& ports() const { return ports_; }
  bool has_policy() const { return !numbers_.empty(); }

  // A record of zeros, if none is known.
  Bytes any_record(const Layout& layout, Dice& dice) const;
  template <class R>
  R any(Dice& dice) const {
    return R::from(any_record(R::layout, dice));
  }
  // Mostly the port's own, but also an alias, or one with another prefix or no port's GUID.
  Gid gid_near(const KnownPort& port, Dice& dice) const;
  uint64_t any_service_id(Dice& dice) const;
  // Names the field, with a value that some path or group might have.
  void constrain(Request& request, const Field& field, Dice& dice) const;

 private:
  template <class R>
  std::span<const R> all() const {
    const auto table = tables_.find(&R::layout);
    return table == tables_.end() ? std::span<const R>() : table->second.template as<R>();
  }
  uint64_t near_a_number(Dice& dice) const;
  uint64_t likely_value(const Field& field, Dice& dice) const;

  std::vector<uint64_t> numbers_;
  std::map<const Layout*, Table> tables_;
  std::vector<KnownPort> ports_;
  std::vector<uint64_t> pkeys_;
  std::vector<Guid> aliases_;
};

// Names the field. A number is cut to its width.
void name_field(Request& request, const Field& field, uint64_t value);
// Names the field with a value just beside the one that it has in the request, or with any.
void miss_narrowly(Request& request, const Field& field, Dice& dice);

}  // namespace ibconform::lab
