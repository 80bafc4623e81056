// P_Key tables: who may read them, what they hold, and what they hide from whom.
#include <utility>

#include "harness/base/text.h"
#include "harness/runner/check.h"
#include "suites/support/port_keys.h"

namespace ibconform {
namespace {

using Block = PKeyTableRecord;
using Lft = LinearForwardingRecord;

constexpr const char* whole_table = "GetTable(PKeyTableRecord)";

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

// In the order in which they came, which is all there is to go by if their numbers are wrong.
std::map<PortId, std::vector<const Block*>> blocks_by_port() {
  std::map<PortId, std::vector<const Block*>> blocks;
  for (const Block& block : tested_records(Block::layout).as<Block>()) {
    blocks[port_of(Block::layout, block.bytes)].push_back(&block);
  }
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
    expect(!reply || reply->table.empty(), {.symptom = "a P_Key table is shown",
                                            .request = request.describe(),
                                            .object = fabric().label(fabric().self()),
                                            .expected = "no records",
                                            .actual = "the table",
                                            .advisory = !sa().trusted()});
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
  const auto reply = sa().table(own_table());
  require_ok(reply);

  auto blocks = std::vector(reply.records().begin(), reply.records().end());
  std::ranges::sort(blocks, {}, [](const Block& block) { return block[Block::block_num]; });
  std::vector<PKey> shown;
  for (const Block& block : blocks) {
    for (size_t i = 0; i < Block::keys_per_block; ++i) shown.push_back(block.key(i));
  }
  std::vector<PKey> own = sa().local().pkeys;
  for (auto* keys : {&shown, &own}) {
    while (!keys->empty() && !is_valid(keys->back())) keys->pop_back();
  }
  expect(shown == own, {.symptom = "the keys differ from the port's own",
                        .request = reply.request.describe(),
                        .object = fabric().label(fabric().self()),
                        .expected = text_of(own),
                        .actual = text_of(shown)});
}

CHECK(PKeyTables, DefaultKey, .id = "pkey.default",
      .statement = "Each end port has a valid key at index 0, and a key of the default partition") {
  need_key();
  for (const EndPort& port : fabric().end_ports()) {
    const std::vector<PKey>& keys = fabric().pkeys(port);
    const bool first_valid = !keys.empty() && is_valid(keys.front());
    const bool reaches_sm =
        std::ranges::any_of(keys, [](PKey key) { return can_talk(key, default_pkey); });
    if (first_valid && reaches_sm) {
      held();
      continue;
    }
    report({.symptom = first_valid ? "no key of the default partition" : "no valid key at index 0",
            .request = whole_table,
            .object = fabric().label(port),
            .expected = first_valid ? "0xffff or 0x7fff" : "a valid key first",
            .actual = text_of(keys)});
  }
}

void expect_block_count(PortId id, size_t found, size_t capacity) {
  const size_t wanted = blocks_for(capacity);
  if (found == wanted) return held();
  report({.symptom = found < wanted ? "blocks missing" : "more blocks than the port holds",
          .request = whole_table,
          .object = label(id),
          .expected = count_of(wanted, "block"),
          .actual = count_of(found, "block")});
}

CHECK(
    PKeyTables, Ports, .id = "pkey.ports", .basis = Basis::convention,
    .statement = "Each P_Key table belongs to a known port, and has as many blocks as that holds") {
  const auto blocks = blocks_by_port();
  std::map<Lid, size_t> enforced;
  for (const SwitchInfoRecord& info : fabric().all<SwitchInfoRecord>()) {
    enforced[info[SwitchInfoRecord::lid]] = info[SwitchInfoRecord::partition_enforcement_cap];
  }
  for (const auto& [id, table] : blocks) {
    expect_of(Block::layout, table.front()->bytes, fabric().port(id.lid, id.number),
              Block::port_num, "a port with a PortInfoRecord");
  }
  for (const EndPort* end : tested_ports(Block::layout)) {
    for (const PortInfoRecord* port : ports_of(*end)) {
      if ((*port)[PortInfoRecord::port_state] != PortState::active) continue;
      const PortId id{end->lid(), (*port)[PortInfoRecord::port_num]};
      const auto table = blocks.find(id);
      expect_block_count(
          id, table == blocks.end() ? 0 : table->second.size(),
          id == id_of(*end) ? end->node[NodeRecord::partition_cap] : enforced[id.lid]);
    }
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
  auto reply = sa().table(own_table());
  require_ok(reply);
  if (reply.table.size() < 2) skip("needs this port to have room for more than 32 P_Keys");
  return reply;
}

CHECK(PKeyTables, Numbering, .id = "pkey.block.numbering",
      .statement = "The blocks of a P_Key table are numbered from 0") {
  const auto reply = own_blocks();
  expect(!numbering_symptom(reply.records()),
         {.symptom = numbering_symptom(reply.records()).value_or(""),
          .request = reply.request.describe(),
          .object = fabric().label(fabric().self()),
          .expected = "blocks 0 to " + std::to_string(reply.table.size() - 1),
          .actual = "block " + Block::block_num.text_in(reply.records().back().bytes) + " last"});
}

// Whether the blocks carry the right numbers is for pkey.block.numbering to say.
void expect_block(size_t number) {
  const auto all = own_blocks();
  auto blocks = std::vector(all.records().begin(), all.records().end());
  std::ranges::sort(blocks, {}, [](const Block& block) { return block[Block::block_num]; });
  Table expected(Block::layout);
  expected.add(blocks[number].bytes);
  expect_records(sa().table(own_table().where(Block::block_num, number)), expected);
}

CHECK(PKeyTables, FirstBlock, .id = "pkey.block.zero",
      .statement = "A query for block 0 of a P_Key table returns that block alone") {
  expect_block(0);
}

CHECK(PKeyTables, LaterBlock, .id = "pkey.block.match", .level = Level::disruptive,
      .statement = "A query for a later block of a P_Key table returns that block alone") {
  expect_block(1);
}

CHECK(PKeyTables, Beyond, .id = "pkey.block.miss", .level = Level::disruptive,
      .statement = "A query for a block past the end of a P_Key table finds nothing") {
  need_key();
  const size_t count = blocks_for(fabric().self().node[NodeRecord::partition_cap]);
  const auto reply = sa().table(own_table().where(Block::block_num, count));
  if (reply.table.size() != 1 || !Block::pkeys.zero_in(reply.record().bytes)) {
    expect_no_records(reply);
    return;
  }
  report({.symptom = "a block of zeros is made up",
          .request = reply.request.describe(),
          .object = fabric().label(fabric().self()),
          .expected = "no records",
          .actual = "a block of zeros"});
}

// Such a port may have no P_Key table at all.
bool is_external_switch_port(PortId id) {
  if (const EndPort* end = fabric().find(id.lid)) return end->is_switch() && id.number != 0;
  const PortInfoRecord* port = fabric().port(id.lid, id.number);
  return port && !is_end_port(*port);
}

std::string hidden_symptom(const Layout& layout, ByteView record) {
  const bool standby =
      &layout == &SmInfoRecord::layout && SmInfoRecord::state.read(record) != SmState::master;
  return std::string(standby ? "a standby SM" : "a port") + " outside our partitions is shown";
}

void expect_shared(const PortKeys& keys, const Layout& layout, ByteView record, PortId id) {
  const auto* theirs = keys.at(id);
  if (theirs ? keys.share(id_of(fabric().self()), id) : is_external_switch_port(id)) return held();
  report({.symptom = hidden_symptom(layout, record),
          .request = "GetTable(" + std::string(layout.name) + ')',
          .object = label(id),
          .expected = "no record, unless the port shares a partition with this one",
          .actual = theirs ? "a record of a port with " + text_of(*theirs)
                           : "a record of a port whose P_Key table is hidden"});
}

SUITE(Visibility,
      std::vector<const Layout*>{&NodeRecord::layout, &PortInfoRecord::layout, &LinkRecord::layout,
                                 &SwitchInfoRecord::layout, &SmInfoRecord::layout, &Block::layout,
                                 &GuidInfoRecord::layout, &Lft::layout,
                                 &MulticastForwardingRecord::layout, &VlArbitrationRecord::layout});

CHECK_P(Visibility, Tables, .id = "pkey.visibility",
        .statement = "A table shows only the ports that share a partition with the requester") {
  const PortKeys& keys = PortKeys::current();
  const Table& table = tested_records(*param);
  if (table.empty()) skip("needs a " + std::string(param->name) + " that this port can see");

  std::optional<PortId> last;
  for (size_t i = 0; i < table.size(); ++i) {
    const PortId id = port_of(*param, table[i]);
    if (std::exchange(last, id) != id) expect_shared(keys, *param, table[i], id);
    if (param != &LinkRecord::layout) continue;
    const PortId far{LinkRecord::to_lid.read(table[i]), LinkRecord::to_port.read(table[i])};
    expect_shared(keys, *param, table[i], far);
  }
}

SUITE(Hidden,
      std::vector<const Layout*>{&NodeRecord::layout, &PortInfoRecord::layout, &LinkRecord::layout,
                                 &SwitchInfoRecord::layout, &Block::layout, &GuidInfoRecord::layout,
                                 &Lft::layout, &MulticastForwardingRecord::layout,
                                 &VlArbitrationRecord::layout, &SlToVlRecord::layout});

CHECK_P(
    Hidden, ByLid, .id = "pkey.hidden",
    .statement = "A port that the tables hide from the requester is not found by its LID either") {
  if (param == &Block::layout) need_key();
  std::vector<Lid> lids = hidden_lids();
  if (lids.empty()) skip("needs a port that shares no partition with this one");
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
