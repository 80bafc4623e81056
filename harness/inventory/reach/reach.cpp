#include "harness/inventory/reach/reach.h"

#include <fmt/format.h>

#include "harness/base/hostlist.h"
#include "harness/base/text.h"
#include "harness/inventory/planes.h"

namespace ibconform {
namespace {

// The shortest prefix that ends at a separator, or else the longest, if only these hosts have it.
std::string glob_for(const HostIndex& index, const HostSet& hosts) {
  const RecordedHost* first = hosts.front();
  const RecordedHost* last = hosts.back();
  if (static_cast<size_t>(last - first) + 1 != hosts.size()) return "";
  const size_t shared = std::ranges::mismatch(first->name, last->name).in1 - first->name.begin();
  for (size_t size = 1; size <= shared; ++size) {
    const std::string stem = first->name.substr(0, size);
    if (size < shared && stem.back() != '-' && stem.back() != '_') continue;
    const bool is_exact = (first == &index.all().front() || !first[-1].name.starts_with(stem)) &&
                          (last == &index.all().back() || !last[1].name.starts_with(stem));
    if (is_exact) return printable(stem) + '*';
  }
  return "";
}

// Nothing if a table is not known.
std::optional<HostClass> class_like(const RecordedHost& host) {
  std::vector<Memberships> tables;
  std::vector<PKey> held;
  for (const HostAdapter& adapter : host.adapters) {
    for (const RecordedPort& port : adapter.node->ports) {
      if (port.state == PortState::down || is_a_later_plane(*adapter.node, port)) continue;
      if (!port.pkeys) return std::nullopt;
      tables.push_back(memberships_in(*port.pkeys));
      held.insert(held.end(), tables.back().begin(), tables.back().end());
    }
  }
  HostClass like{.keys = memberships_in(held)};
  for (const PKey key : like.keys) {
    const auto lacks = [key](const Memberships& table) {
      return key_for(table, partition_of(key)) != key;
    };
    if (std::ranges::any_of(tables, lacks)) like.uneven.push_back(partition_of(key));
  }
  return like;
}

}  // namespace

Memberships memberships_in(std::span<const PKey> keys) {
  Memberships all;
  std::ranges::copy_if(keys, std::back_inserter(all), is_valid);
  std::ranges::sort(all, {},
                    [](PKey key) { return std::pair(partition_of(key), !is_full_member(key)); });
  const auto same = [](PKey a, PKey b) { return partition_of(a) == partition_of(b); };
  all.erase(std::unique(all.begin(), all.end(), same), all.end());
  return all;
}

PKey key_for(const Memberships& keys, uint16_t partition) {
  const auto found = std::ranges::lower_bound(keys, partition, {}, partition_of);
  return found != keys.end() && partition_of(*found) == partition ? *found : PKey{};
}

std::string partition_label(uint16_t partition, const PartitionNames& names) {
  const auto name = names.find(partition);
  if (name == names.end()) return fmt::format("{:#06x}", partition);
  return fmt::format("{} ({:#06x})", printable(name->second), partition);
}

std::string_view membership_word(PKey key) { return is_full_member(key) ? "full" : "limited"; }

std::string memberships_text(const Memberships& keys, const PartitionNames& names) {
  std::vector<std::string> parts;
  for (const PKey key : keys) {
    parts.push_back(
        fmt::format("{} {}", partition_label(partition_of(key), names), membership_word(key)));
  }
  return parts.empty() ? "no key" : fmt::to_string(fmt::join(parts, ", "));
}

std::string hosts_in_brief(const HostIndex& index, const HostSet& hosts) {
  constexpr size_t short_range = 40;
  constexpr size_t longest_range = 200;
  if (hosts.empty()) return "no host";
  if (hosts.size() == 1) return hosts.front()->label();
  std::vector<std::string> labels;
  for (const RecordedHost* host : hosts) labels.push_back(host->label());
  std::string list = fold_hostlist(std::move(labels));
  if (list.size() > short_range) {
    if (hosts.size() == index.all().size()) return fmt::format("all {} hosts", hosts.size());
    if (std::string glob = glob_for(index, hosts); !glob.empty()) list = std::move(glob);
  }
  if (list.size() > longest_range) {
    list = printable(list.substr(0, list.rfind(',', longest_range))) + ",...";
  }
  return fmt::format("{} hosts {}", hosts.size(), list);
}

Reach::Reach(const HostIndex& index) {
  std::map<std::pair<Memberships, std::vector<uint16_t>>, size_t> places;
  for (const RecordedHost& host : index.all()) {
    std::optional<HostClass> like = class_like(host);
    if (!like) {
      unknown.push_back(&host);
      continue;
    }
    const auto [place, is_new] = places.try_emplace({like->keys, like->uneven}, classes.size());
    if (is_new) {
      for (const PKey key : like->keys) {
        PartitionClasses& members = partitions[partition_of(key)];
        (is_full_member(key) ? members.full : members.limited).push_back(classes.size());
      }
      classes.push_back(std::move(*like));
    }
    classes[place->second].hosts.push_back(&host);
  }
}

HostSet Reach::hosts_of(std::span<const size_t> some_classes) const {
  HostSet hosts;
  for (const size_t each : some_classes) {
    hosts.insert(hosts.end(), classes[each].hosts.begin(), classes[each].hosts.end());
  }
  std::ranges::sort(hosts);
  return hosts;
}

}  // namespace ibconform
