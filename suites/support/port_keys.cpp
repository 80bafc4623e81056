#include "suites/support/port_keys.h"

namespace ibconform {

const PortKeys& PortKeys::current() {
  need_key();
  return per_tables().get([] { return PortKeys(); });
}

PortKeys::PortKeys() : self_(id_of(fabric().self())) {
  for (const PKeyTableRecord& block : fabric().all<PKeyTableRecord>()) {
    std::vector<PKey>& keys = keys_[port_of(PKeyTableRecord::layout, block.bytes)];
    if (PKeyTableRecord::pkeys.zero_in(block.bytes)) continue;
    for (size_t i = 0; i < PKeyTableRecord::keys_per_block; ++i) {
      if (const PKey key = block.key(i); is_valid(key)) keys.push_back(key);
    }
  }
}

const std::vector<PKey>* PortKeys::at(PortId port) const {
  const auto found = keys_.find(port);
  return found == keys_.end() ? nullptr : &found->second;
}

bool PortKeys::share(PortId a, PortId b) const {
  const auto* ours = at(a);
  const auto* theirs = at(b);
  if (a == b || !ours || !theirs || ours->empty() || theirs->empty()) return true;
  return std::ranges::find_first_of(*ours, *theirs, can_talk) != ours->end();
}

bool PortKeys::shows_link(PortId from, PortId to) const {
  // A large fabric's table leaves out the switches' ports. Each has the keys of its neighbour.
  if (!is_read_whole(PKeyTableRecord::layout)) {
    const auto* keys = at(from) ? at(from) : at(to);
    if (keys && std::ranges::none_of(*keys, is_full_member)) return false;
  }
  return share(from, to) && share(self_, from) && share(self_, to);
}

}  // namespace ibconform
