#include "harness/fabric/doubted_routes.h"

#include <algorithm>

#include "harness/fabric/whole_tables.h"

namespace ibconform {
namespace {

using RouteBlock = LinearForwardingRecord;
using BlockPlace = std::pair<Lid, uint16_t>;
using RouteBlocks = std::map<BlockPlace, RouteBlock>;

RouteBlocks by_place(const Table& table) {
  RouteBlocks blocks;
  for (const RouteBlock& block : table.as<RouteBlock>())
    blocks[{block[RouteBlock::lid], block[RouteBlock::block_num]}] = block;
  return blocks;
}

uint8_t exit_in(const RouteBlocks& blocks, BlockPlace place, size_t index) {
  const auto found = blocks.find(place);
  return found == blocks.end() ? RouteBlock::no_route : found->second.port(index);
}

// What is read again: whole tables of some switches, and some blocks of all of them.
struct Rereading {
  std::set<Lid> switches;
  std::set<uint16_t> numbers;
  std::set<Lid> destinations;  // The routes to these may differ without a rerouting.

  bool covers(BlockPlace place) const {
    return switches.contains(place.first) || numbers.contains(place.second);
  }
  // The first block can be had only a switch at a time, so the witness has to speak for it.
  void add_destination(Lid lid) {
    if (raw(lid) < RouteBlock::lids_per_block) return;
    destinations.insert(lid);
    numbers.insert(raw(lid) / RouteBlock::lids_per_block);
  }
};

Rereading plan_rereading(Fabric& fabric, const std::set<Lid>& switches,
                         const std::set<Lid>& already_read, const std::set<Lid>& doubted) {
  // The table that was read first, and one block of all, are witnesses of a rerouting.
  Rereading plan{.switches = {*switches.begin()}, .numbers = {1}};
  for (const Lid lid : switches) {
    if (doubted.contains(lid) || !already_read.contains(lid)) plan.switches.insert(lid);
  }
  const unsigned lids_of_a_port = fabric.self().lid_count();
  for (const Lid base : doubted) {
    if (switches.contains(base)) continue;
    for (unsigned offset = 0; offset < lids_of_a_port; ++offset)
      plan.add_destination(base + offset);
  }
  return plan;
}

// A port may have left and returned unseen, and then its route has come or gone.
void add_come_and_gone(const RouteBlocks& before, const RouteBlocks& fresh, Rereading& plan) {
  for (const auto& [place, block] : fresh) {
    for (size_t index = 0; before.contains(place) && index < RouteBlock::lids_per_block; ++index) {
      if ((block.port(index) == RouteBlock::no_route) !=
          (exit_in(before, place, index) == RouteBlock::no_route))
        plan.add_destination(static_cast<Lid>(place.second * RouteBlock::lids_per_block + index));
    }
  }
}

bool shows_rerouting(const RouteBlocks& before, const RouteBlocks& fresh, const Rereading& plan) {
  return std::ranges::any_of(before, [&](const auto& entry) {
    const auto& [place, block] = entry;
    for (size_t index = 0; plan.covers(place) && index < RouteBlock::lids_per_block; ++index) {
      const auto lid = static_cast<Lid>(place.second * RouteBlock::lids_per_block + index);
      if (block.port(index) != exit_in(fresh, place, index) && !plan.destinations.contains(lid))
        return true;
    }
    return false;
  });
}

}  // namespace

std::optional<Table> reread_routes(Fabric& fabric, const Table& earlier,
                                   const std::set<Lid>& doubted,
                                   std::map<Lid, std::string>& unread) {
  const std::set<Lid> switches = switch_lids(fabric);
  RouteBlocks blocks = by_place(earlier);
  std::set<Lid> already_read;
  for (const auto& [place, block] : blocks) already_read.insert(place.first);
  // A table that repeats a record must not lose the repeat here.
  if (switches.empty() || blocks.size() != earlier.size() ||
      !std::ranges::includes(switches, already_read))
    return std::nullopt;
  Rereading plan = plan_rereading(fabric, switches, already_read, doubted);
  if (2 * plan.switches.size() > switches.size()) return std::nullopt;

  RouteBlocks fresh = by_place(fetch_forwarding_tables(fabric.client(), plan.switches, unread));
  add_come_and_gone(blocks, fresh, plan);
  for (const uint16_t number : plan.numbers) {
    RouteBlocks column = by_place(fetch_forwarding_block(fabric.client(), number));
    std::erase_if(column, [&](const auto& entry) {
      return !already_read.contains(entry.first.first) || unread.contains(entry.first.first);
    });
    fresh.merge(column);
  }
  if (shows_rerouting(blocks, fresh, plan)) return std::nullopt;
  std::erase_if(blocks, [&](const auto& entry) { return plan.covers(entry.first); });
  blocks.merge(fresh);
  Table table(RouteBlock::layout);
  table.reserve(blocks.size());
  for (const auto& [place, block] : blocks) table.add(block.bytes);
  return table;
}

}  // namespace ibconform
