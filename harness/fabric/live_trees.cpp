#include "harness/fabric/live_trees.h"

namespace ibconform {

uint16_t block_of_tree(Lid mlid) {
  return (raw(mlid) - raw(first_multicast_lid)) / MulticastForwardingRecord::mlids_per_block;
}

Request request_for_trees(uint16_t block) {
  using Block = MulticastForwardingRecord;
  return Query<Block>().where(Block::block_num, block).request(Method::get_table);
}

Trees trees_in(const Table& answer, uint16_t number) {
  using Block = MulticastForwardingRecord;
  constexpr unsigned ports_per_mask = 16;
  Trees trees{.block_exists = !answer.empty()};
  const Lid first = first_multicast_lid + number * Block::mlids_per_block;
  for (const Block& block : answer.as<Block>()) {
    if (block[Block::block_num] != number) continue;
    for (unsigned index = 0; index < Block::mlids_per_block; ++index) {
      const unsigned mask = block.port_mask(index);
      for (unsigned place = 0; mask >> place != 0; ++place) {
        if ((mask >> place & 1) == 0) continue;
        const auto port = static_cast<uint8_t>(block[Block::position] * ports_per_mask + place);
        trees.exits[first + index].push_back({block[Block::lid], port});
      }
    }
  }
  return trees;
}

std::optional<Trees> trees_in_block(Client& client, uint16_t number) {
  const AnyReply reply = client.exchange(request_for_trees(number));
  if (!reply.ok() && reply.status != Status::no_records) return std::nullopt;
  return trees_in(reply.table, number);
}

}  // namespace ibconform
