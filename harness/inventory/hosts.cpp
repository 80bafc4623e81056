#include "harness/inventory/hosts.h"

#include <algorithm>

#include "harness/base/text.h"

namespace ibconform {
namespace {

constexpr size_t most_adapters_of_a_host = 64;

// A description is the host's name, and then perhaps the device's.
struct AdapterName {
  std::string host;
  std::string device;
};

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

AdapterName adapter_name_in(std::string_view description) {
  const std::string text = lower_case(trim(description));
  // The firmware's own are like "MT4123 ConnectX6 Mellanox Technologies".
  for (const char* maker : {"mellanox tech", "connectx", "bluefield", "qlogic", "infinipath"}) {
    if (text.find(maker) != text.npos && !names_a_device(trim(text.substr(end_of_host(text))))) {
      return {};
    }
  }
  const size_t end = end_of_host(text);
  AdapterName name{text.substr(0, end),
                   std::string(trim(text.substr(std::min(end + 1, text.size()))))};
  // As in "rack7 gpu2", where the first word alone is no host.
  if (!name.device.empty() && !names_a_device(name.device)) return {text, ""};
  const bool is_address = name.host.find_first_not_of("0123456789.") == text.npos;
  if (!is_address) name.host.resize(std::min(name.host.find('.'), name.host.size()));
  return name.host == "localhost" || name.host == "(none)" ? AdapterName{} : name;
}

AdapterName adapter_name_of(const RecordedNode& node, const NameMap& names) {
  AdapterName name = adapter_name_in(node.description.value_or(""));
  const auto mapped = names.find(node.guid);
  return name.host.empty() && mapped != names.end() ? adapter_name_in(mapped->second) : name;
}

// The host's name for each adapter. One that several hosts share, as those of one image may, is
// left empty: it shows by two adapters that claim to be the same device.
std::map<Guid, std::string> host_names_of(const Inventory& fabric, const NameMap& names) {
  std::map<Guid, std::string> hosts;
  std::map<std::string, size_t> adapters;
  std::set<std::tuple<std::string, std::string, uint8_t>> devices;
  std::set<std::string> shared;
  for (const RecordedNode& node : fabric.nodes) {
    if (node.type != NodeType::adapter || node.is_aggregation_node()) continue;
    const auto [host, device] = adapter_name_of(node, names);
    hosts[node.guid] = host;
    const uint8_t port = fabric.knows.whole_nodes || node.ports.empty() ? 0 : node.ports[0].number;
    const bool is_twice = !device.empty() && !devices.emplace(host, device, port).second;
    if (is_twice || ++adapters[host] > most_adapters_of_a_host) shared.insert(host);
  }
  for (auto& [adapter, host] : hosts) {
    if (shared.contains(host)) host.clear();
  }
  return hosts;
}

}  // namespace

// The functions of one card share a system image GUID. Names go first, since one card may also
// serve several hosts.
std::vector<RecordedHost> hosts_of(const Inventory& fabric, const NameMap& names) {
  const std::map<Guid, std::string> host_names = host_names_of(fabric, names);
  std::map<Guid, std::string> names_of_cards;
  for (const auto& [adapter, name] : host_names) {
    const Guid card = fabric.node(adapter)->system_guid;
    if (card != Guid{} && !name.empty()) names_of_cards.emplace(card, name);
  }
  std::map<std::pair<std::string, Guid>, std::vector<Guid>> members;
  for (const auto& [adapter, own_name] : host_names) {
    const Guid card = fabric.node(adapter)->system_guid;
    const std::string name = own_name.empty() ? names_of_cards[card] : own_name;
    const Guid nameless = card == Guid{} ? adapter : card;
    members[{name, name.empty() ? nameless : Guid{}}].push_back(adapter);
  }
  std::vector<RecordedHost> hosts;
  for (auto& [key, adapters] : members) hosts.push_back({key.first, std::move(adapters)});
  return hosts;
}

}  // namespace ibconform
