#include "harness/configuration/partition_file.h"

#include <algorithm>

#include "harness/base/text.h"

namespace ibconform {
namespace {

using Group = McMemberRecord;

constexpr uint16_t default_partition = partition_of(default_pkey);
constexpr uint8_t link_local_scope = 2;
constexpr uint32_t ipoib_qkey = 0xb1b;

// "name=value", or a name alone.
std::pair<std::string_view, std::string_view> name_and_value(std::string_view item) {
  const size_t equals = std::min(item.find('='), item.size());
  return {trim(item.substr(0, equals)), trim(item.substr(std::min(equals + 1, item.size())))};
}

void set_group_flag(Group& group, std::string_view name, std::string_view value) {
  const uint64_t number = parse_number(value).value_or(0);
  if (name == "mtu") group.set(Group::mtu, static_cast<Mtu>(number & 0x3f));
  if (name == "rate") group.set(Group::rate, Rate{static_cast<uint8_t>(number & 0x3f)});
  if (name == "sl" && number <= 15) group.set(Group::sl, number);
  if (name == "Q_Key") group.set(Group::qkey, static_cast<uint32_t>(number));
  if (name == "TClass") group.set(Group::tclass, static_cast<uint8_t>(number));
  if (name == "FlowLabel" && number <= 0xfffff) group.set(Group::flow_label, number);
}

Group with_ipoib_qkey(Group group) {
  return group[Group::qkey] == 0 ? group.set(Group::qkey, ipoib_qkey) : group;
}

bool names_port(std::string_view ports, Guid port, NodeType type, bool runs_sm) {
  return ports == "ALL" || (ports == "ALL_CAS" && type == NodeType::adapter) ||
         (ports == "ALL_SWITCHES" && type == NodeType::switch_node) ||
         (ports == "ALL_ROUTERS" && type == NodeType::router) || (ports == "SELF" && runs_sm) ||
         parse_number(ports) == raw(port);
}

}  // namespace

PartitionFile::PartitionFile(const SmConfiguration& given)
    : PartitionFile(given.file_named_by("partition_config_file"), given.is_on("allow_both_pkeys"),
                    given.is_on("qos")) {}

PartitionFile::PartitionFile(const std::optional<TextFile>& file, bool both_keys, bool qos)
    : both_keys_(both_keys), qos_(qos) {
  read({"", "Default=0x7fff: ALL=limited, SELF=full;"});
  if (file && read(*file)) return;
  grants_.clear();
  groups_.clear();
  read({"", "Default=0x7fff,ipoib: ALL=full;"});
}

PartitionFile::Membership PartitionFile::membership_named(std::string_view word) {
  if (word == "both") return Membership::both;
  return word == "full" ? Membership::full : Membership::limited;
}

bool PartitionFile::read(const TextFile& file) {
  std::optional<Header> header;
  for (const Line& line : file.lines()) {
    for (std::string_view rest = line.text.substr(0, line.text.find('#')); !trim(rest).empty();) {
      std::string_view part = rest.substr(0, rest.find(';'));
      const bool ends = part.size() < rest.size();
      rest.remove_prefix(part.size() + (ends ? 1 : 0));
      if (!header) {
        const size_t colon = part.find(':');
        if (colon != part.npos) header = read_header(part.substr(0, colon));
        if (!header) return false;
        part.remove_prefix(colon + 1);
      }
      if (!read_members(*header, part)) return false;
      if (ends) header.reset();
    }
  }
  return !file.lines().empty();
}

// A partition without a number has that of its namesake, or else the lowest that is free.
uint16_t PartitionFile::number_for(const std::string& name) {
  if (const auto known = numbers_.find(name); known != numbers_.end()) return known->second;
  uint16_t number = 1;
  while (number < default_partition && levels_.contains(number)) ++number;
  return number;
}

std::optional<PartitionFile::Header> PartitionFile::read_header(std::string_view text) {
  const size_t comma = std::min(text.find(','), text.size());
  auto [name, id] = name_and_value(text.substr(0, comma));
  if (id.empty() && parse_number(name)) id = name;
  const std::optional<uint64_t> number = id.empty() ? 0 : parse_number(id);
  if (!number) return std::nullopt;

  Header header{.partition = partition_of(static_cast<PKey>(*number))};
  if (header.partition == 0) header.partition = number_for(std::string(name));
  if (!name.empty()) numbers_.try_emplace(std::string(name), header.partition);
  const PKey key = as_full_member(PKey{header.partition});
  header.group.set(Group::pkey, key).set(Group::mtu, Mtu::bytes_2048).set(Group::rate, Rate{3});
  bool ipoib = false;
  for (const std::string_view item : parts_of(text.substr(comma), ",")) {
    const auto [flag, value] = name_and_value(item);
    ipoib |= flag == "ipoib";
    header.first |= flag == "indx0";
    if (flag == "defmember") header.membership = membership_named(value);
    if (flag != "sl" || qos_) set_group_flag(header.group, flag, value);
  }
  levels_[header.partition] = header.group[Group::sl];
  if (ipoib) add_group(with_ipoib_qkey(header.group), ipoib_broadcast_gid(key), link_local_scope);
  return header;
}

bool PartitionFile::read_members(const Header& header, std::string_view text) {
  for (const std::string_view item : parts_of(text, ",")) {
    const auto [ports, value] = name_and_value(item);
    if (ports == "mgid") {
      read_group(header, text.substr(item.data() - text.data()));
      break;
    }
    const bool is_word = ports.starts_with("ALL") || ports == "SELF" || ports == "NONE";
    if (!is_word && parse_number(ports).value_or(0) == 0) return false;
    grants_.push_back({header.partition, std::string(ports),
                       value.empty() ? header.membership : membership_named(value), header.first});
  }
  return true;
}

void PartitionFile::read_group(const Header& header, std::string_view text) {
  std::optional<Gid> mgid;
  Group group = Group(header.group).set(Group::tclass, 0);
  std::set<uint8_t> scopes;
  for (const std::string_view item : parts_of(text, ",")) {
    const auto [flag, value] = name_and_value(item);
    if (flag == "mgid") mgid = parse_gid(std::string(value));
    if (flag == "scope") scopes.insert(parse_number(value).value_or(link_local_scope) & 0xf);
    set_group_flag(group, flag, value);
  }
  if (!mgid || !mgid->multicast()) return;
  // The MGID of an IP group holds the P_Key, and the group must suit the broadcast group.
  if (const uint16_t signature = mgid->prefix >> 32; signature == 0x401b || signature == 0x601b) {
    const auto written = static_cast<PKey>(mgid->prefix >> 16);
    if ((written != PKey{} && written != group[Group::pkey]) ||
        group[Group::mtu] != header.group[Group::mtu] ||
        group[Group::rate] != header.group[Group::rate]) {
      return;
    }
    mgid->prefix |= raw(group[Group::pkey]) << 16;
    group = with_ipoib_qkey(group);
  }
  if (scopes.empty()) scopes = {link_local_scope};
  for (const uint8_t scope : scopes) add_group(group, *mgid, scope);
}

void PartitionFile::add_group(McMemberRecord group, Gid mgid, uint8_t scope) {
  mgid.prefix = (mgid.prefix & ~(uint64_t{0xf} << 48)) | uint64_t{scope} << 48;
  groups_.try_emplace(mgid, group.set(Group::mgid, mgid).set(Group::scope, scope));
}

WantedKeys PartitionFile::keys_of(Guid port, NodeType type, bool runs_sm) const {
  WantedKeys wanted;
  for (const Grant& grant : grants_) {
    if (!names_port(grant.ports, port, type, runs_sm)) continue;
    const PKey limited{grant.partition};
    wanted.keys.erase(limited);
    wanted.keys.erase(as_full_member(limited));
    if (grant.membership != Membership::limited) wanted.keys.insert(as_full_member(limited));
    if (grant.membership == Membership::limited ||
        (grant.membership == Membership::both && both_keys_)) {
      wanted.keys.insert(limited);
    }
    if (grant.first) wanted.first = grant.partition;
    if (!grant.first && wanted.first == grant.partition) wanted.first.reset();
  }
  // Where a port may hold both keys, only the full one has a claim to that place.
  if (!wanted.first && (!both_keys_ || wanted.keys.contains(default_pkey))) {
    wanted.first = default_partition;
  }
  return wanted;
}

uint8_t PartitionFile::sl_of(uint16_t partition) const {
  const auto found = levels_.find(partition);
  return found == levels_.end() ? 0 : found->second;
}

}  // namespace ibconform
