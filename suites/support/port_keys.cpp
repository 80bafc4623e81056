#include "suites/support/port_keys.h"

namespace ibconform {
namespace {

using Block = PKeyTableRecord;

void add_keys(const Block& block, std::vector<PKey>& keys) {
  if (Block::pkeys.zero_in(block.bytes)) return;
  for (size_t i = 0; i < Block::keys_per_block; ++i) {
    if (const PKey key = block.key(i); is_valid(key)) keys.push_back(key);
  }
}

}  // namespace

std::vector<PKey> ask_for_keys(PortId port) {
  const auto reply =
      sa().table(Query<Block>().where(Block::lid, port.lid).where(Block::port_num, port.port));
  std::vector<PKey> keys;
  for (const Block& block : reply.records()) add_keys(block, keys);
  return keys;
}

const PortKeys& PortKeys::current() {
  need_key();
  return per_tables().get([] { return PortKeys(); });
}

PortKeys::PortKeys() : self_(id_of(fabric().self())) {
  for (const Block& block : fabric().all<Block>())
    add_keys(block, keys_[port_of(Block::layout, block.bytes)]);
}

const std::vector<PKey>* PortKeys::at(PortId port) const {
  const auto found = keys_.find(port);
  return found == keys_.end() ? nullptr : &found->second;
}

bool PortKeys::share(PortId a, PortId b) const {
  const auto* ours = at(a);
  const auto* theirs = at(b);
  if (a == b || !ours || !theirs || ours->empty() || theirs->empty()) return true;
  return any_can_talk(*ours, *theirs);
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
