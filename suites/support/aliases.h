// Alias GUIDs of this port.
#pragma once

#include "harness/runner/expect.h"
#include "suites/support/findings.h"

namespace ibconform {

using Guids = GuidInfoRecord;
using Slot = FieldOf<Guids, Guid>;

inline Query<Guids> block_query(Lid lid, uint8_t block) {
  return Query<Guids>().where(Guids::lid, lid).where(Guids::block_num, block);
}

// A slot of this port that holds no alias.
class FreeSlot {
 public:
  // The last free one, unless `wanted` names another.
  explicit FreeSlot(const Field* wanted = nullptr) {
    need_capability2(sa_capability2::alias_guids, "alias GUIDs");
    before_ = accepted(sa().get(block())).record();
    const size_t usable =
        std::min<size_t>(fabric().self().info[PortInfoRecord::guid_cap], Guids::slots.size());
    for (size_t i = 1; i < usable; ++i) {
      const Slot* slot = Guids::slots[i];
      if (before_[*slot] == Guid{} && (!wanted || slot == wanted)) field_ = slot;
    }
    need(field_, "this port to have a free slot in its first block of GUIDs");
  }

  static Query<Guids> block() { return block_query(fabric().self().lid(), 0); }
  Query<Guids> holding(Guid guid) const { return block().where(*field_, guid); }
  Guid in(const Reply<Guids>& reply) const { return reply.record()[*field_]; }
  const Slot& field() const { return *field_; }

  // The block as it was, with `guid` in this slot.
  Table with(Guid guid) const { return table_of(Guids(before_).set(*field_, guid)); }

 private:
  Guids before_;
  const Slot* field_ = nullptr;
};

// Locally administered, so that no maker has given it out.
inline Guid fresh_alias() {
  return Guid{0x0200'0000'0000'0000 | uint64_t{sa().run_tag()} << 8 | 1};
}

// Gives this port an alias until the case ends.
inline Gid new_alias() {
  require_ok(sa().set(FreeSlot().holding(fresh_alias())));
  return {sa().local().gid.prefix, fresh_alias()};
}

}  // namespace ibconform
