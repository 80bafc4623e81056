#include "harness/configuration/partition_file.h"

#include <algorithm>
#include <utility>

namespace ibconform {
namespace {

using Group = McMemberRecord;

constexpr uint8_t link_local_scope = 2;

// A carriage return is not a blank to OpenSM.
std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// "name=value", or a name alone.
struct Item {
  std::string_view name;
  std::optional<std::string_view> value;
};

// Takes it off `text`, with the comma after it.
Item take_item(std::string_view& text) {
  const std::string_view item = text.substr(0, text.find(','));
  text.remove_prefix(std::min(item.size() + 1, text.size()));
  const size_t equals = item.find('=');
  if (equals == item.npos) return {without_blanks(item)};
  return {without_blanks(item.substr(0, equals)), without_blanks(item.substr(equals + 1))};
}

// The first of the words that begins so; empty if none does.
std::string_view spelt_out(std::string_view start, std::initializer_list<std::string_view> words) {
  const auto* found =
      std::ranges::find_if(words, [&](std::string_view word) { return word.starts_with(start); });
  return found == words.end() ? "" : *found;
}

void set_group_flag(Group& group, std::set<uint8_t>& scopes, const Item& item) {
  if (!item.value) return;
  const std::string_view flag =
      spelt_out(item.name, {"mtu", "rate", "scope", "Q_Key", "TClass", "sl", "FlowLabel"});
  // Most flags take the number that their value begins with.
  const uint64_t number = leading_number(*item.value);
  const bool is_whole =
      sm_number(item.value->substr(0, item.value->find_first_of(" \t\r"))) != std::nullopt;
  if (flag == "mtu") group.set(Group::mtu, static_cast<Mtu>(number & 0x3f));
  if (flag == "rate") group.set(Group::rate, Rate{static_cast<uint8_t>(number & 0x3f)});
  if (flag == "scope" && number > 0 && number <= 15) scopes.insert(number);
  if (flag == "Q_Key") group.set(Group::qkey, static_cast<uint32_t>(number));
  if (flag == "TClass") group.set(Group::tclass, static_cast<uint8_t>(number));
  if (flag == "sl" && is_whole && number <= 15) group.set(Group::sl, number);
  if (flag == "FlowLabel" && is_whole && number <= 0xfffff) group.set(Group::flow_label, number);
}

Gid with_scope(Gid mgid, uint8_t scope) {
  return {(mgid.prefix & ~(uint64_t{0xf} << 48)) | uint64_t{scope} << 48, mgid.guid};
}

Group with_ipoib_qkey(Group group) {
  return group[Group::qkey] == 0 ? group.set(Group::qkey, usual_ipoib_qkey) : group;
}

}  // namespace

PartitionFile::PartitionFile(const SmConfiguration& given)
    : PartitionFile(given.file_named_by("partition_config_file"), given.is_on("allow_both_pkeys"),
                    given.is_on("qos")) {}

PartitionFile::PartitionFile(const std::optional<TextFile>& file, bool both_keys, bool qos)
    : both_keys_(both_keys), qos_(qos) {
  read("Default=0x7fff: ALL=limited, SELF=full;");
  try {
    if (file) read(file->content);
  } catch (const FileFlaw& flaw) {
    flaw_ = flaw;
  }
  if (file && !flaw_) return;
  grants_.clear();
  partitions_.clear();
  groups_.clear();
  read("Default=0x7fff,ipoib: ALL=full;");
}

std::optional<PartitionFile::Membership> PartitionFile::membership_named(std::string_view word) {
  const std::string_view whole = spelt_out(word, {"full", "both", "limited"});
  if (whole == "full") return Membership::full;
  if (whole == "both") return Membership::both;
  return whole.empty() ? std::nullopt : std::optional(Membership::limited);
}

void PartitionFile::read(std::string_view content) {
  bool has_definition = false;
  std::optional<Header> header;
  for (auto [number, rest] : sm_lines(content, longest_line)) {
    while (!without_blanks(rest).empty()) {
      std::string_view part = rest.substr(0, rest.find(';'));
      const bool ends = part.size() < rest.size();
      rest.remove_prefix(part.size() + (ends ? 1 : 0));
      if (!header) {
        const size_t colon = part.find(':');
        if (colon == part.npos)
          throw FileFlaw{number, "a partition's heading must end with a colon"};
        header = read_header({number, part.substr(0, colon)});
        part.remove_prefix(colon + 1);
      } else if (without_blanks(part).empty()) {
        overrun_lines_.insert(number);
      }
      read_members(*header, {number, part}, ends);
      if (ends) header.reset();
      has_definition = true;
    }
  }
  if (!has_definition) throw FileFlaw{1, "it defines no partition"};
}

// A partition without a number has that of its namesake, or else the lowest that is free.
uint16_t PartitionFile::number_for(std::string_view name) const {
  uint16_t free = 1;
  for (const auto& [number, partition] : partitions_) {
    if (!name.empty() && partition.name == name) return number;
    if (number == free && free < default_partition) ++free;
  }
  return free;
}

PartitionFile::Header PartitionFile::read_header(const Line& line) {
  std::string_view text = line.text;
  auto [name, id] = take_item(text);
  if (!id && name.find_first_of("0123456789") == 0) id = std::exchange(name, "");
  const std::optional<uint64_t> written = id ? sm_number(*id) : 0;
  if (!written) throw FileFlaw{line.number, "the P_Key is not a number"};
  uint16_t number = partition_of(static_cast<PKey>(*written));
  const bool is_numbered = number != 0;
  if (!is_numbered) number = number_for(name);

  Header header{.grant = {number}};
  const PKey key = as_full_member(PKey{number});
  header.group.set(Group::pkey, key).set(Group::mtu, Mtu::bytes_2048).set(Group::rate, Rate{3});
  bool ipoib = false;
  while (!text.empty()) {
    const Item flag = take_item(text);
    if (flag.name.empty()) continue;
    set_group_flag(header.group, header.scopes, flag);
    const std::string_view word = spelt_out(flag.name, {"ipoib", "defmember"});
    ipoib |= word == "ipoib";
    header.grant.first |= flag.name == "indx0";
    if (word != "defmember" || !flag.value) continue;
    header.grant.membership = membership_named(*flag.value).value_or(header.grant.membership);
  }
  if (!qos_) header.group.set(Group::sl, 0);
  Partition& partition =
      partitions_.try_emplace(number, Partition{std::string(name)}).first->second;
  partition.sl = header.group[Group::sl];
  partition.is_numbered |= is_numbered;
  // Whatever scopes the header names.
  if (ipoib) add_group(with_ipoib_qkey(header.group), ipoib_broadcast_gid(key), link_local_scope);
  return header;
}

void PartitionFile::read_members(const Header& header, const Line& members, bool ends) {
  for (std::string_view text = members.text; !text.empty();) {
    const std::string_view from_here = text;
    const auto [name, value] = take_item(text);
    if (name == "mgid") {
      if (ends && from_here.find(',') == from_here.npos) overrun_lines_.insert(members.number);
      read_group(header, from_here);
      break;
    }
    // The last word is NVIDIA's, for virtual ports.
    std::string ports(spelt_out(
        name, {"NONE", "ALL", "ALL_CAS", "ALL_SWITCHES", "ALL_ROUTERS", "SELF", "ALL_VCAS"}));
    if (ports.empty()) {
      const uint64_t guid = sm_number(name).value_or(0);
      if (guid == 0) {
        throw FileFlaw{members.number, "a member is neither a port GUID nor a word such as ALL"};
      }
      guids_.push_back({members.number, guid, guid});
      ports = to_text(Guid{guid});
    }
    Grant grant = header.grant;
    grant.rank = grants_.size();
    if (value) grant.membership = membership_named(*value).value_or(Membership::limited);
    grants_.emplace(ports, grant);
  }
}

void PartitionFile::read_group(Header header, std::string_view text) {
  std::optional<Gid> mgid = parse_gid(std::string(take_item(text).value.value_or("")));
  if (!mgid || !mgid->multicast()) return;
  Group group = Group(header.group).set(Group::tclass, 0);
  while (!text.empty()) set_group_flag(group, header.scopes, take_item(text));
  // The MGID of an IP group holds the P_Key, and the group must suit the broadcast group.
  if (is_for_ipoib(*mgid)) {
    if (*mgid == ipoib_broadcast_gid(default_pkey)) mgid = ipoib_broadcast_gid(group[Group::pkey]);
    const auto written = static_cast<PKey>(mgid->prefix >> 16);
    if ((written != PKey{} && written != group[Group::pkey]) ||
        group[Group::mtu] != header.group[Group::mtu] ||
        group[Group::rate] != header.group[Group::rate]) {
      return;
    }
    mgid->prefix |= raw(group[Group::pkey]) << 16;
    group = with_ipoib_qkey(group);
  }
  if (groups_.contains(*mgid)) return;
  if (header.scopes.empty()) header.scopes = {link_local_scope};
  for (const uint8_t scope : header.scopes) add_group(group, *mgid, scope);
}

void PartitionFile::add_group(McMemberRecord group, Gid mgid, uint8_t scope) {
  mgid = with_scope(mgid, scope);
  // OpenSM makes an IP group only beside a broadcast group of its scope, MTU and rate.
  if (const Gid broadcast = with_scope(ipoib_broadcast_gid(group[Group::pkey]), scope);
      is_for_ipoib(mgid) && mgid != broadcast) {
    const auto found = groups_.find(broadcast);
    if (found == groups_.end() || found->second[Group::mtu] != group[Group::mtu] ||
        found->second[Group::rate] != group[Group::rate]) {
      return;
    }
  }
  groups_.try_emplace(mgid, group.set(Group::mgid, mgid).set(Group::scope, scope));
}

WantedKeys PartitionFile::keys_of(Guid port, NodeType type, bool runs_sm) const {
  std::vector<std::string> names{"ALL", to_text(port)};
  if (type == NodeType::adapter) names.emplace_back("ALL_CAS");
  if (type == NodeType::switch_node) names.emplace_back("ALL_SWITCHES");
  if (type == NodeType::router) names.emplace_back("ALL_ROUTERS");
  if (runs_sm) names.emplace_back("SELF");
  std::vector<Grant> grants;
  for (const std::string& name : names) {
    for (auto [at, end] = grants_.equal_range(name); at != end; ++at) grants.push_back(at->second);
  }
  std::ranges::sort(grants, {}, &Grant::rank);

  WantedKeys wanted;
  for (const Grant& grant : grants) {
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
  const auto found = partitions_.find(partition);
  return found == partitions_.end() ? 0 : found->second.sl;
}

}  // namespace ibconform
