#include "tools/lab/behaviour/known_records.h"

#include <set>

#include "harness/base/text.h"
#include "harness/configuration/sm_configuration.h"

namespace ibconform::lab {
namespace {

// The protocols that a policy can name have these service ids, plus a TCP port.
constexpr uint64_t sdp_services = 0x1'0000;
constexpr uint64_t rdma_cm_services = 0x106'0000;
constexpr uint64_t rds_port = 0x48ca;
constexpr uint64_t iser_port = 0xcbc;

std::string policy_of(const Blueprint& blueprint) {
  const SmConfiguration given{blueprint.settings};
  const auto named = given.find("qos_policy_file");
  const std::string name = named == given.end() ? "qos-policy.conf" : named->second;
  if (blueprint.files.contains(name)) return blueprint.files.at(name);
  const auto file = name.starts_with('/') ? given.file_named_by("qos_policy_file") : std::nullopt;
  return file ? file->content : blueprint.qos_policy;
}

}  // namespace

std::vector<uint64_t> numbers_in_policy(const Blueprint& blueprint) {
  std::string text = policy_of(blueprint);
  std::ranges::replace_if(
      text, [](unsigned char each) { return std::isalnum(each) == 0; }, ' ');
  std::set<uint64_t> numbers;
  for (std::string_view rest = trim(text); !rest.empty();) {
    if (const auto number = parse_number(take_word(rest))) numbers.insert(*number);
  }
  return {numbers.begin(), numbers.end()};
}

void KnownRecords::learn(const std::vector<AnyReply>& tables) {
  for (const AnyReply& reply : tables) tables_.erase(&reply.table.layout());
  for (const AnyReply& reply : tables) {
    const Layout& layout = reply.table.layout();
    tables_.try_emplace(&layout, layout).first->second.append(reply.table);
  }
  std::map<Lid, PortInfoRecord> infos;
  for (const PortInfoRecord& info : all<PortInfoRecord>()) {
    infos.try_emplace(info[PortInfoRecord::lid], info);
  }
  ports_.clear();
  for (const NodeRecord& node : all<NodeRecord>()) {
    const PortInfoRecord& info = infos[node[NodeRecord::lid]];
    ports_.push_back({{info[PortInfoRecord::gid_prefix], node[NodeRecord::port_guid]},
                      node[NodeRecord::lid],
                      info[PortInfoRecord::lmc],
                      node[NodeRecord::node_type] == NodeType::switch_node});
  }
  std::ranges::sort(ports_, {}, &KnownPort::gid);
  // Each as often as ports hold it.
  pkeys_ = {raw(default_pkey)};
  for (const PKeyTableRecord& block : all<PKeyTableRecord>()) {
    for (size_t index = 0; index < PKeyTableRecord::keys_per_block; ++index) {
      if (is_valid(block.key(index))) pkeys_.push_back(raw(block.key(index)));
    }
  }
  aliases_.clear();
  for (const GuidInfoRecord& block : all<GuidInfoRecord>()) {
    for (const auto* slot : std::span(GuidInfoRecord::slots).subspan(1)) {
      if (block[*slot] != Guid{}) aliases_.push_back(block[*slot]);
    }
  }
}

Bytes KnownRecords::any_record(const Layout& layout, Dice& dice) const {
  const auto table = tables_.find(&layout);
  if (table == tables_.end() || table->second.empty()) return Bytes(layout.size);
  const ByteView record = dice.pick(table->second);
  return {record.begin(), record.end()};
}

Gid KnownRecords::gid_near(const KnownPort& port, Dice& dice) const {
  Gid gid = port.gid;
  if (!aliases_.empty() && dice.percent(10)) gid.guid = dice.pick(aliases_);
  if (dice.percent(3)) gid.guid = Guid{dice.one_of({0, raw(gid.guid) ^ bit(40)})};
  if (dice.percent(12)) gid.prefix = link_local_prefix;
  if (dice.percent(6)) gid.prefix = dice.one_of({0, gid.prefix + 1, 0xfec0'0000'0000'0001});
  return gid;
}

uint64_t KnownRecords::near_a_number(Dice& dice) const {
  if (numbers_.empty()) return dice.below(16);
  const uint64_t number = dice.pick(numbers_);
  return number + dice.one_of({0, 0, 0, 1, UINT64_MAX});
}

uint64_t KnownRecords::any_service_id(Dice& dice) const {
  const uint64_t number = near_a_number(dice);
  if (number > UINT16_MAX) return number;
  return dice.one_of({number, sdp_services + number, rdma_cm_services + number,
                      rdma_cm_services + rds_port, rdma_cm_services + iser_port});
}

// Paths and groups have the same names for the same things.
uint64_t KnownRecords::likely_value(const Field& field, Dice& dice) const {
  const auto is = [&](const Field& other) { return field.name == other.name; };
  if (is(PathRecord::mtu)) return dice.percent(90) ? 1 + dice.below(5) : dice.below(8);
  if (is(PathRecord::rate)) return dice.percent(40) ? dice.one_of({2, 3, 7}) : dice.below(27);
  if (is(PathRecord::lifetime)) return dice.one_of({0, 1, 11, 12, 13, 17, 18, 19, 20, 63});
  if (is(PathRecord::qos_class)) return near_a_number(dice);
  if (is(PathRecord::numb_path)) return dice.one_of({0, 1, 1, 2, 3, 4, 5, 127});
  if (is(PathRecord::sl)) return dice.percent(40) ? 0 : dice.below(dice.one_of({8, 16}));
  if (is(PathRecord::pkey) || is(ServiceRecord::service_pkey)) {
    const uint64_t key = dice.percent(90) ? dice.pick(pkeys_) : dice.one_of({0, 0x7abc});
    return dice.percent(25) ? key ^ 0x8000 : key;
  }
  return dice.percent(30) && field.width > 2 ? 0 : dice.bits();
}

void KnownRecords::constrain(Request& request, const Field& field, Dice& dice) const {
  name_field(request, field, likely_value(field, dice));
  const Field* selector = request.layout->find(std::string(field.name) + "Selector");
  if (selector == nullptr) return;
  name_field(request, *selector, dice.bits());
  if (dice.percent(10)) request.mask &= ~(dice.percent(50) ? selector : &field)->mask;
}

void name_field(Request& request, const Field& field, uint64_t value) {
  const size_t width = std::min<size_t>(field.width, 64);
  write_bits(request.payload, field.offset, width, width < 64 ? value % bit(width) : value);
  request.mask |= field.mask;
}

void miss_narrowly(Request& request, const Field& field, Dice& dice) {
  request.mask |= field.mask;
  if (field.width > 64 || dice.percent(30)) {
    const size_t place = field.offset + dice.below(field.width);
    return write_bits(request.payload, place, 1, read_bits(request.payload, place, 1) ^ 1);
  }
  const uint64_t value = read_bits(request.payload, field.offset, field.width);
  name_field(request, field, dice.one_of({value + 1, value + 1, value - 1, 0, UINT64_MAX}));
}

}  // namespace ibconform::lab
