#include "harness/inventory/hosts.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/edit_distance.h"
#include "harness/base/errors.h"
#include "harness/base/hostlist.h"
#include "harness/base/text.h"
#include "harness/inventory/lookup/node_names.h"

namespace ibconform {
namespace {

constexpr size_t most_adapters_of_a_host = 64;
constexpr ptrdiff_t most_globs = 1000;  // Each may be held to every host.

bool names_a_device(std::string_view text) {
  constexpr auto stems = std::to_array<std::string_view>(
      {"mlx", "hca", "mthca", "qib", "hfi", "ib", "rdma", "roce", "rail", "bond", "port", "u"});
  const std::string_view word = take_word(text);
  const size_t digit = word.find_first_of("0123456789");
  return digit != word.npos && std::ranges::any_of(stems, [&](std::string_view stem) {
           return word.starts_with(stem) && digit <= stem.size() + 2;
         });
}

// "node01 mlx5_0", or the same with a slash, a colon or the like in place of the space.
size_t end_of_host(std::string_view text) {
  const size_t space = std::min(text.find_first_of(" \t"), text.size());
  if (space < text.size()) return space;
  for (const std::string_view joint : {"/", ":", "_mlx", "-mlx", "_hca", "-hca"}) {
    const size_t found = text.find(joint);
    if (found != text.npos && names_a_device(text.substr(found + 1))) return found;
  }
  return space;
}

// A name that several hosts share, as those of one image may, is left empty: it shows by two
// adapters that claim to be the same device.
std::vector<std::pair<std::string, HostAdapter>> adapters_by_host_name(const Inventory& fabric,
                                                                       const NameMap& names) {
  std::vector<std::pair<std::string, HostAdapter>> adapters;
  std::map<std::string, size_t> counts;
  std::set<std::tuple<std::string, std::string, uint8_t>> devices;
  std::set<std::string> shared;
  for (const RecordedNode& node : fabric.nodes) {
    if (node.type != NodeType::adapter || node.is_aggregation_node()) continue;
    AdapterName name = adapter_name_in(node.description.value_or(""));
    if (name.host.empty() && names.contains(node.guid)) name = adapter_name_in(names.at(node.guid));
    const uint8_t port = fabric.knows.whole_nodes || node.ports.empty() ? 0 : node.ports[0].number;
    const bool twice =
        !name.device.empty() && !devices.emplace(name.host, name.device, port).second;
    if (twice || ++counts[name.host] > most_adapters_of_a_host) shared.insert(name.host);
    adapters.emplace_back(name.host, HostAdapter{&node, name.device});
  }
  for (auto& [host, adapter] : adapters) {
    if (shared.contains(host)) host.clear();
  }
  return adapters;
}

}  // namespace

AdapterName adapter_name_in(std::string_view description) {
  const std::string text = lower_case(trim(description));
  const size_t end = end_of_host(text);
  const std::string device(trim(text.substr(std::min(end + 1, text.size()))));
  if (!names_a_device(device)) {
    // The firmware's own are like "MT4123 ConnectX6 Mellanox Technologies".
    for (const char* maker : {"mellanox tech", "connectx", "bluefield", "qlogic", "infinipath"}) {
      if (text.find(maker) != text.npos) return {};
    }
    // As in "rack7 gpu2", where the first word alone is no host.
    if (!device.empty()) return {text, ""};
  }
  const std::string host = short_host_name(text.substr(0, end));
  const bool is_unset = host == "localhost" || host == "(none)";
  return {is_unset ? "" : host, device, is_unset};
}

std::string short_name_in(std::string_view description) {
  const size_t start = description.find(';') + 1;
  if (start == 0) return adapter_name_in(description).host;
  return lower_case(description.substr(start, description.find(':', start) - start));
}

std::vector<std::string> spellings_in(std::string_view description) {
  std::vector<std::string> all{std::string(description), short_name_in(description)};
  all.emplace_back(take_word(description));
  std::erase(all, "");
  return all;
}

std::string RecordedHost::label() const {
  return name.empty() ? to_text(adapters[0].node->guid) : printable(name);
}

std::vector<PortAddress> RecordedHost::ports() const {
  std::vector<PortAddress> all;
  for (const HostAdapter& adapter : adapters) {
    for (const RecordedPort& port : adapter.node->ports)
      all.push_back({adapter.node->guid, port.number});
  }
  return all;
}

// The functions of one card share a system image GUID. Names go first, since one card may also
// serve several hosts.
HostIndex::HostIndex(const Inventory& fabric, const NameMap& names) {
  const auto adapters = adapters_by_host_name(fabric, names);
  std::map<Guid, std::string> names_of_cards;
  for (const auto& [name, adapter] : adapters) {
    const Guid card = adapter.node->system_guid;
    if (card != Guid{} && !name.empty()) names_of_cards.emplace(card, name);
  }
  std::map<std::pair<std::string, Guid>, std::vector<HostAdapter>> members;
  for (const auto& [own_name, adapter] : adapters) {
    const Guid card = adapter.node->system_guid;
    const std::string name = own_name.empty() ? names_of_cards[card] : own_name;
    const Guid nameless = card == Guid{} ? adapter.node->guid : card;
    members[{name, name.empty() ? nameless : Guid{}}].push_back(adapter);
  }
  for (auto& [key, own] : members) {
    std::ranges::stable_sort(own, in_natural_order, &HostAdapter::device);
    for (const HostAdapter& adapter : own) {
      by_guid_[adapter.node->guid] = hosts_.size();
      for (const RecordedPort& port : adapter.node->ports)
        by_guid_.emplace(port.guid, hosts_.size());
    }
    hosts_.push_back({key.first, std::move(own)});
  }
  by_guid_.erase(Guid{});
}

const RecordedHost* HostIndex::with_guid(Guid node_or_port) const {
  const auto found = by_guid_.find(node_or_port);
  return found == by_guid_.end() ? nullptr : &hosts_[found->second];
}

HostSet HostIndex::matching(const std::string& word) const {
  const auto guid = parse_guid(word);
  if (const RecordedHost* host = guid ? with_guid(*guid) : nullptr) return {host};
  const std::string name = short_host_name(word);
  const std::string stem = name.substr(0, name.find_first_of("*?"));
  HostSet found;
  for (auto at = std::ranges::lower_bound(hosts_, stem, {}, &RecordedHost::name);
       at != hosts_.end() && (stem == name ? at->name == name : at->name.starts_with(stem)); ++at) {
    if (at->name == name ? !name.empty() : glob_matches(name, at->name)) found.push_back(&*at);
  }
  return found;
}

FoundHosts HostIndex::find(std::string_view list) const {
  const std::string described = adapter_name_in(list).host;
  if (list.find(' ') != list.npos && !matching(described).empty()) return {matching(described), {}};
  const std::vector<std::string> words = expand_hostlist(list);
  const auto is_glob = [](const std::string& word) {
    return word.find_first_of("*?") != word.npos;
  };
  if (std::ranges::count_if(words, is_glob) > most_globs) {
    throw UsageError(fmt::format("a host list may stand for at most {} globs", most_globs));
  }
  std::set<const RecordedHost*> hosts;
  std::vector<std::string> unknown;
  for (const std::string& word : words) {
    const HostSet more = matching(word);
    if (more.empty()) unknown.push_back(word);
    hosts.insert(more.begin(), more.end());
  }
  return {{hosts.begin(), hosts.end()}, std::move(unknown)};
}

std::string HostIndex::nearest(std::string_view name) const {
  NearNames near(name);
  for (const RecordedHost& host : hosts_) near.consider(host.name, host.name);
  return near.nearest();
}

std::string describe_hosts(const HostSet& hosts) {
  std::vector<std::string> labels;
  for (const RecordedHost* host : hosts) labels.push_back(host->label());
  return describe_hosts(labels);
}

}  // namespace ibconform
