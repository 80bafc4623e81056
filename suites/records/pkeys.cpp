// P_Key tables: who may read them, what they hold, and what they hide from whom.
#include <utility>

#include "harness/results/circumstance.h"
#include "harness/runner/check.h"
#include "suites/support/findings.h"
#include "suites/support/port_keys.h"

namespace ibconform {
namespace {

using Block = PKeyTableRecord;

Query<Block> own_table() {
  return Query<Block>()
      .where(Block::lid, fabric().self().lid())
      .where(Block::port_num, fabric().self().number());
}

size_t blocks_for(size_t keys) {
  return (keys + Block::keys_per_block - 1) / Block::keys_per_block;
}

std::string text_of(const std::vector<PKey>& keys) {
  std::string text;
  for (const PKey key : keys) text += (text.empty() ? "" : " ") + to_text(key);
  return text.empty() ? "no keys" : text;
}

std::vector<Block> in_order(const Reply<Block>& reply) {
  std::vector<Block> blocks(reply.records().begin(), reply.records().end());
  std::ranges::sort(blocks, {}, [](const Block& block) { return block[Block::block_num]; });
  return blocks;
}

CHECK(PKeyTables, TrustedOnly, .id = "pkey.trusted_only",
      .statement = "Without the SA key, no P_Key table is shown") {
  need_untrusted_answers();
  for (const Request& request :
       {own_table().untrusted().request(Method::get_table),
        own_table().where(Block::block_num, 0).untrusted().request(Method::get)}) {
    const auto reply = sa().exchange_or_silence(request);
    // An SA whose key is 0 trusts everybody, and only a run with another key can rule that out.
    about(fabric().self())
        .in(request)
        .advisory(!sa().trusted())
        .expect(!reply || reply->table.empty(), "a P_Key table is shown", "no records",
                "the table");
  }
}

CHECK(PKeyTables, Refusal, .id = "pkey.refusal", .basis = Basis::convention,
      .statement = "Without the SA key, a query for a P_Key table is refused as invalid") {
  need_untrusted_answers();
  expect_status(sa().table(own_table().untrusted()), Status::invalid);
}

CHECK(PKeyTables, Self, .id = "pkey.self",
      .statement = "This port's P_Key table is the one that the port itself holds") {
  need_key();
  const auto reply = accepted(sa().table(own_table()));

  std::vector<PKey> listed;
  for (const Block& block : in_order(reply)) {
    for (size_t i = 0; i < Block::keys_per_block; ++i) listed.push_back(block.key(i));
  }
  std::vector<PKey> own = sa().local().pkeys;
  for (auto* keys : {&listed, &own}) {
    while (!keys->empty() && !is_valid(keys->back())) keys->pop_back();
  }
  about(fabric().self())
      .in(reply)
      .expect(listed == own, "the keys differ from the port's own", text_of(own), text_of(listed));
}

CHECK(PKeyTables, DefaultKey, .id = "pkey.default",
      .statement = "Each end port has a valid key at index 0, and a key of the default partition") {
  need_key();
  for (const EndPort& port : fabric().end_ports()) {
    const std::vector<PKey>& keys = fabric().pkeys(port);
    const bool is_limited = std::ranges::count(keys, PKey{default_partition}) > 0 &&
                            std::ranges::count(keys, default_pkey) == 0;
    const About it =
        about(port).in(Block::layout).where(Circumstance::only_limited_key, is_limited);
    const auto listed = [&] { return text_of(keys); };
    const auto reaches_sm = [](PKey key) { return can_talk(key, default_pkey); };
    if (it.expect(!keys.empty() && is_valid(keys.front()), "no valid key at index 0",
                  "a valid key first", listed)) {
      it.expect(std::ranges::any_of(keys, reaches_sm), "no key of the default partition",
                "0xffff or 0x7fff", listed);
    }
  }
}

// The number of keys that each active port among the tested ones can hold.
std::vector<std::pair<PortId, size_t>> capacities() {
  std::map<Lid, size_t> enforced;
  for (const SwitchInfoRecord& info : fabric().all<SwitchInfoRecord>()) {
    enforced[info[SwitchInfoRecord::lid]] = info[SwitchInfoRecord::partition_enforcement_cap];
  }
  std::vector<std::pair<PortId, size_t>> all;
  for (const EndPort* end : tested_ports(Block::layout)) {
    for (const Port* port : ports_of(*end)) {
      if ((*port)[Port::port_state] != PortState::active) continue;
      const PortId id{end->lid(), (*port)[Port::port_num]};
      all.emplace_back(id,
                       id == id_of(*end) ? end->node[NodeRecord::partition_cap] : enforced[id.lid]);
    }
  }
  return all;
}

CHECK(
    PKeyTables, Ports, .id = "pkey.ports", .basis = Basis::convention,
    .statement = "Each P_Key table belongs to a known port, and has as many blocks as that holds") {
  std::map<PortId, size_t> found;
  for (const Block& block : tested_records(Block::layout).as<Block>()) {
    const PortId id = port_of(Block::layout, block.bytes);
    if (++found[id] > 1) continue;
    about(block).expect_field(Block::port_num, fabric().port(id.lid, id.port) != nullptr,
                              "a port with a PortInfoRecord");
  }
  for (const auto& [id, capacity] : capacities()) {
    const size_t wanted = blocks_for(capacity);
    about(id)
        .in(Block::layout)
        .expect_that(found[id], wanted,
                     found[id] < wanted ? "blocks missing" : "more blocks than the port holds");
  }
}

uint16_t swapped(uint16_t number) { return number << 8 | number >> 8; }

// Nothing if the blocks are numbered from 0 up, each once.
std::optional<std::string> numbering_symptom(std::span<const Block> blocks) {
  std::vector<uint16_t> numbers;
  for (const Block& block : blocks) numbers.push_back(block[Block::block_num]);
  const auto counts_up = [&] {
    std::ranges::sort(numbers);
    return numbers.back() + 1U == numbers.size() &&
           std::ranges::adjacent_find(numbers) == numbers.end();
  };
  if (counts_up()) return std::nullopt;
  std::ranges::transform(numbers, numbers.begin(), swapped);
  return counts_up() ? "BlockNum is byte-swapped" : "BlockNum is wrong";
}

Reply<Block> own_blocks() {
  need_key();
  auto reply = accepted(sa().table(own_table()));
  need(reply.table.size() > 1, "this port to have room for more than 32 P_Keys");
  return reply;
}

CHECK(PKeyTables, Numbering, .id = "pkey.block.numbering",
      .statement = "The blocks of a P_Key table are numbered from 0") {
  const auto reply = own_blocks();
  const auto symptom = numbering_symptom(reply.records());
  about(fabric().self())
      .in(reply)
      .expect(!symptom, symptom.value_or(""), words("blocks 0 to {}", reply.table.size() - 1),
              words("block {} last", shown(Block::block_num, reply.records().back().bytes)));
}

// Whether the blocks carry the right numbers is for pkey.block.numbering to say.
Table own_block(size_t number) { return table_of(in_order(own_blocks())[number]); }

CHECK(PKeyTables, FirstBlock, .id = "pkey.block.zero",
      .statement = "A query for block 0 of a P_Key table returns that block alone") {
  const Table block = own_block(0);
  expect_records(sa().table(own_table().where(Block::block_num, 0)), block);
}

CHECK(PKeyTables, LaterBlock, .id = "pkey.block.match", .level = Level::disruptive,
      .statement = "A query for a later block of a P_Key table returns that block alone") {
  const Table block = own_block(1);
  expect_records(sa().table(own_table().where(Block::block_num, 1)), block);
}

CHECK(PKeyTables, Beyond, .id = "pkey.block.miss", .level = Level::disruptive,
      .statement = "A query for a block past the end of a P_Key table finds nothing") {
  need_key();
  const size_t count = blocks_for(fabric().self().node[NodeRecord::partition_cap]);
  const auto reply = sa().table(own_table().where(Block::block_num, count));
  const bool made_up = reply.table.size() == 1 && Block::pkeys.zero_in(reply.record().bytes);
  if (about(fabric().self())
          .in(reply)
          .expect(!made_up, "a block of zeros is made up", "no records", "a block of zeros")) {
    expect_no_records(reply);
  }
}

// Such a port may have no P_Key table at all.
bool is_external_switch_port(PortId id) {
  if (const EndPort* end = fabric().find(id.lid)) return end->is_switch() && id.port != 0;
  const Port* port = fabric().port(id.lid, id.port);
  return port && !is_end_port(*port);
}

bool may_be_shown(const PortKeys& keys, PortId id) {
  return keys.at(id) ? keys.share(id_of(fabric().self()), id) : is_external_switch_port(id);
}

// The ports that a table shows, each with what it is shown as.
std::vector<std::pair<PortId, const char*>> ports_in(const Table& table) {
  const Layout& layout = table.layout();
  std::vector<std::pair<PortId, const char*>> ports;
  std::optional<PortId> last;
  for (size_t i = 0; i < table.size(); ++i) {
    const PortId id = port_of(layout, table[i]);
    const bool standby =
        &layout == &SmInfoRecord::layout && SmInfoRecord::state.read(table[i]) != SmState::master;
    if (std::exchange(last, id) != id) ports.emplace_back(id, standby ? "a standby SM" : "a port");
    if (&layout != &LinkRecord::layout) continue;
    ports.emplace_back(far_end(LinkRecord::from(table[i])), "a port");
  }
  return ports;
}

SUITE(Visibility,
      std::vector<const Layout*>{&NodeRecord::layout, &Port::layout, &LinkRecord::layout,
                                 &SwitchInfoRecord::layout, &SmInfoRecord::layout, &Block::layout,
                                 &GuidInfoRecord::layout, &Lft::layout, &Mft::layout,
                                 &VlArbitrationRecord::layout});

CHECK_P(Visibility, Tables, .id = "pkey.visibility",
        .statement = "A table shows only the ports that share a partition with the requester") {
  const PortKeys& keys = PortKeys::current();
  for (const auto& [id, what] : ports_in(need_records(*param))) {
    const auto* theirs = keys.at(id);
    const bool is_another_sm = param == &SmInfoRecord::layout && id.lid != sa().local().sm_lid;
    about(id)
        .in(*param)
        .where(Circumstance::another_sm, is_another_sm)
        .expect(may_be_shown(keys, id), words("{} outside our partitions is shown", what),
                "no record, unless the port shares a partition with this one", [&] {
                  return "a record of a port " +
                         (theirs ? "with " + text_of(*theirs) : "whose P_Key table is hidden");
                });
  }
}

SUITE(Hidden, std::vector<const Layout*>{&NodeRecord::layout, &Port::layout, &LinkRecord::layout,
                                         &SwitchInfoRecord::layout, &Block::layout,
                                         &GuidInfoRecord::layout, &Lft::layout, &Mft::layout,
                                         &VlArbitrationRecord::layout, &SlToVlRecord::layout});

CHECK_P(
    Hidden, ByLid, .id = "pkey.hidden",
    .statement = "A port that the tables hide from the requester is not found by its LID either") {
  if (param == &Block::layout) need_key();
  std::vector<Lid> lids = need(hidden_lids(), "a port that shares no partition with this one");
  if (param == &Lft::layout) need_later_forwarding_block();
  if (lids.size() > 2 && !run_options().exhaustive) lids = {lids.front(), lids.back()};

  std::vector<Request> requests;
  for (const Lid lid : lids) {
    AnyQuery query = any_record_at(*param, lid);
    // Every node has a port 0 as far as this table goes, and a whole switch is costly.
    if (param == &SlToVlRecord::layout) query.where(SlToVlRecord::output_port, Bytes{0});
    if (param == &Lft::layout) query.where(Lft::block_num, Bytes{0, 1});
    requests.push_back(query.request(Method::get_table));
  }
  for (const AnyReply& reply : sa().exchange_all(requests)) expect_no_records(reply);
}

}  // namespace
}  // namespace ibconform
