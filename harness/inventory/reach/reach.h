// Who can reach whom, by the P_Key tables. Hosts with the same keys are one class, and classes meet
// only in partitions, so nothing here grows with the number of pairs.
#pragma once

#include "harness/inventory/hosts.h"

namespace ibconform {

// One key for each partition, in order of partition. It is the full key if both are held.
using Memberships = std::vector<PKey>;
Memberships memberships_in(std::span<const PKey> keys);
// Zero if it is not a member.
PKey key_for(const Memberships& keys, uint16_t partition);

// The SA has no names, so they come from a partition file.
using PartitionNames = std::map<uint16_t, std::string>;

// These three are safe to print: "lustre (0x0200)", "full", "lustre (0x0200) full, 0x7fff limited".
std::string partition_label(uint16_t partition, const PartitionNames& names);
std::string_view membership_word(PKey key);
std::string memberships_text(const Memberships& keys, const PartitionNames& names);

// "gpu3", "12 hosts gpu[01-12]", or "60 hosts b06-*" where a glob is exact and a range is long.
std::string hosts_in_brief(const HostIndex& index, const HostSet& hosts);

// A host holds a key if any of its ports does.
struct HostClass {
  Memberships keys;
  std::vector<uint16_t> uneven;  // The partitions that its ports do not all hold alike.
  HostSet hosts;
};

// Each full member reaches every other member. Both lists are of indexes of classes.
struct PartitionClasses {
  std::vector<size_t> full;
  std::vector<size_t> limited;
};

// Points into the index.
struct Reach {
  explicit Reach(const HostIndex& index);

  HostSet hosts_of(std::span<const size_t> some_classes) const;  // In the order of the index.

  std::vector<HostClass> classes;  // In order of their first hosts.
  std::map<uint16_t, PartitionClasses> partitions;
  HostSet unknown;  // A P_Key table of each was not recorded, and they are in no class.
};

}  // namespace ibconform
