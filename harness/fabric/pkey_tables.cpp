#include "harness/fabric/pkey_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace ibconform {
namespace {

enum class Membership { none, limited, full };
using Memberships = std::map<uint16_t, Membership>;  // By partition.

Memberships memberships_of(const PKeyTable& table) {
  Memberships all;
  for (const PKey key : table) {
    if (!is_valid(key)) continue;
    Membership& held = all[partition_of(key)];
    held = std::max(held, is_full_member(key) ? Membership::full : Membership::limited);
  }
  return all;
}

}  // namespace

void add_pkey_block(PKeyTable& table, const PKeyTableRecord& block) {
  // OpenSM returns the block number in its host's byte order. No port has 256 blocks.
  const uint16_t number = block[PKeyTableRecord::block_num];
  const size_t first =
      PKeyTableRecord::keys_per_block * (number % 256 == 0 ? number / 256 : number);
  for (size_t index = 0; index < PKeyTableRecord::keys_per_block; ++index) {
    if (block.key(index) == PKey{} || first + index > UINT16_MAX) continue;
    table.resize(std::max(table.size(), first + index + 1));
    table[first + index] = block.key(index);
  }
}

std::string pkey_table_text(const PKeyTable& table) {
  std::vector<std::string> entries;
  for (size_t index = 0; index < table.size(); ++index) {
    if (!is_valid(table[index])) continue;
    entries.push_back(fmt::format("[{}] {} {}", index, to_text(table[index]),
                                  is_full_member(table[index]) ? "full" : "limited"));
  }
  return entries.empty() ? "empty" : fmt::format("{}", fmt::join(entries, ", "));
}

std::vector<MembershipStep> membership_steps(const PKeyTable& before, const PKeyTable& after) {
  const Memberships was = memberships_of(before);
  const Memberships is = memberships_of(after);
  std::vector<MembershipStep> steps;
  for (const auto& [partition, held] : was) {
    const auto now = is.find(partition);
    if (now == is.end()) {
      steps.push_back({MembershipStep::left, partition});
    } else if (now->second != held) {
      steps.push_back(
          {held == Membership::full ? MembershipStep::made_limited : MembershipStep::made_full,
           partition});
    }
  }
  for (const auto& [partition, held] : is) {
    if (!was.contains(partition)) steps.push_back({MembershipStep::joined, partition});
  }
  return steps;
}

std::string membership_change(const PKeyTable& before, const PKeyTable& after) {
  constexpr std::array verbs = {"left", "became a limited member of", "became a full member of",
                                "joined"};
  std::vector<std::string> steps;
  for (const auto& [kind, partition] : membership_steps(before, after)) {
    steps.push_back(fmt::format("{} partition {:#06x}", verbs.at(kind), partition));
    if (kind != MembershipStep::joined) continue;
    const bool is_full = std::ranges::count(after, as_full_member(PKey{partition})) > 0;
    steps.back() += is_full ? " as a full member" : " as a limited member";
  }
  std::string text = fmt::format("{}", fmt::join(steps, ", "));
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(text[0]));
  return text;
}

bool has_left_a_partition(const PKeyTable& before, const PKeyTable& after) {
  return std::ranges::count(membership_steps(before, after), MembershipStep::left,
                            &MembershipStep::kind) > 0;
}

bool self_explains(const SmPortKeys& port, const SmPortKeys& other) {
  const Memberships as_master = memberships_of(port.as_master);
  Memberships expected = memberships_of(port.as_standby);
  if (expected == as_master) return false;
  Memberships other_as_master = memberships_of(other.as_master);
  Memberships other_as_standby = memberships_of(other.as_standby);
  for (const auto& [partition, held] : as_master) {
    const bool is_the_masters =
        partition == default_partition
            ? expected[partition] == Membership::limited
            : other_as_master[partition] == held && other_as_standby[partition] < held;
    if (is_the_masters) expected[partition] = std::max(expected[partition], held);
  }
  return expected == as_master;
}

}  // namespace ibconform
