#include <fmt/core.h>

#include <deque>
#include <map>
#include <set>
#include <utility>

#include "harness/base/json_file.h"
#include "harness/base/text.h"
#include "harness/inventory/formats/inventory_file.h"

namespace ibconform {
namespace {

// A port takes far more room in memory than in a file. 30,000 hosts come with a fifth of this.
constexpr size_t max_nodes = 100'000;
constexpr size_t max_ports = 1'000'000;
constexpr size_t max_member_paths = 16;  // Of one partition.

// The value whose to_text() this is, which covers codes that have no name.
template <class T>
T coded(const JsonValue& value, std::string_view examples) {
  static const auto by_text = [] {
    std::map<std::string, T> all;
    for (unsigned code = 0; code <= UINT8_MAX; ++code) {
      const T each{static_cast<uint8_t>(code)};
      if (!std::is_same_v<T, Speed> || code <= raw(Speed::xdr))
        all[lower_case(to_text(each))] = each;
    }
    return all;
  }();
  const auto found = by_text.find(lower_case(trim(value.text())));
  if (found == by_text.end()) throw value.error(fmt::format("expected {}", examples));
  return found->second;
}

Guid read_guid(const JsonValue& value) {
  // As a JSON number, a GUID is rounded by most programs that it passes through.
  const std::string_view text = trim(value.text());
  const auto guid = text.size() == 18 ? parse_hex(text) : std::nullopt;
  if (!guid) throw value.error("expected a GUID: 0x and 16 hexadecimal digits");
  return Guid{*guid};
}

Mtu read_mtu(const JsonValue& value) {
  constexpr std::string_view sizes = "256, 512, 1024, 2048 or 4096";
  if (value.is_text()) return coded<Mtu>(value, sizes);
  const auto found = std::ranges::find(all_mtus, value.number(), mtu_bytes);
  if (found == all_mtus.end()) throw value.error(fmt::format("expected {}", sizes));
  return *found;
}

Rate read_rate(const JsonValue& value) {
  if (value.is_text()) {
    // The release that wrote the file may not have known a code that this one does.
    constexpr std::string_view unknown = "rate code ";
    const std::string text = lower_case(trim(value.text()));
    const auto code =
        text.starts_with(unknown) ? parse_number(text.substr(unknown.size())) : std::nullopt;
    if (code && *code <= UINT8_MAX) return Rate{static_cast<uint8_t>(*code)};
    return coded<Rate>(value, "a rate in Gb/s");
  }
  if (const auto rate = rate_of_gbps(value.real())) return *rate;
  throw value.error("no rate code stands for that many Gb/s");
}

PKey read_pkey(const JsonValue& value) { return static_cast<PKey>(value.number(UINT16_MAX)); }

PathParameters read_parameters(const JsonValue& value, const std::optional<JsonValue>& sl) {
  return {read_pkey(value["pkey"]), static_cast<uint8_t>(sl ? sl->number(15) : 0),
          read_mtu(value["mtu"]), read_rate(value["gbps"]),
          static_cast<uint8_t>(value["lifetime"].number(63))};
}

std::string read_qos_table(const JsonValue& value) {
  std::string table(value.text());
  std::erase(table, ' ');
  if (table.find_first_not_of("0123456789,:") != std::string::npos) {
    throw value.error("expected numbers between commas and colons");
  }
  return table;
}

std::string read_name(const JsonValue& value) {
  std::string bytes;
  for (std::string_view rest = value.text(); !rest.empty();) {
    const bool escape = rest.size() >= 4 && rest[0] == '\\' && (rest[1] == 'x' || rest[1] == 'X');
    const auto byte = escape ? parse_hex(rest.substr(2, 2)) : std::nullopt;
    bytes += byte ? static_cast<char>(*byte) : rest[0];
    rest.remove_prefix(byte ? 4 : 1);
  }
  if (bytes.size() > NodeRecord::description.value_size()) {
    throw value.error("a node description has at most 64 bytes");
  }
  return bytes;
}

template <class R>
class SettingsPool {
 public:
  SettingsPool(const JsonValue& root, std::string_view member) : member_(member) {
    for (const auto& [name, set] : root[member].members()) {
      Settings<R>& settings = sets_[lower_case(name)];
      for (const Field* field : setting_fields(R::layout)) {
        if (const auto value = set.find(field->name)) {
          settings.set(*field, value->number(UINT64_MAX >> (64 - field->width)));
        }
      }
    }
  }

  Settings<R> named(const std::optional<JsonValue>& name) const {
    if (!name) return {};
    const auto found = sets_.find(lower_case(trim(name->text())));
    if (found == sets_.end()) throw name->error(fmt::format("no such set in .{}", member_));
    return found->second;
  }

 private:
  std::string_view member_;
  std::map<std::string, Settings<R>> sets_;
};

class NodeReader {
 public:
  explicit NodeReader(const JsonValue& root)
      : root_(root),
        node_settings_(root, "node_settings"),
        switch_settings_(root, "switch_settings"),
        port_settings_(root, "port_settings") {}

  void read_into(Inventory& inventory) {
    std::set<Guid> seen;
    const std::vector<JsonValue> nodes = root_["nodes"].items();
    if (nodes.size() > max_nodes) {
      throw root_["nodes"].error(fmt::format("more than the limit of {} nodes", max_nodes));
    }
    inventory.nodes.reserve(nodes.size());
    for (const JsonValue& value : nodes) {
      inventory.nodes.push_back(read_node(value));
      if (!seen.insert(inventory.nodes.back().guid).second) {
        throw value["guid"].error("an earlier node has this GUID");
      }
    }
    if (inventory.nodes.empty()) throw root_["nodes"].error("there are no nodes");
    inventory.has_paths = has_paths_;
    inventory.has_path_sls = has_path_sls_;
    inventory.sort();
    for (const auto& [address, value] : cabled_) check_cable(inventory, address, value);
  }

 private:
  RecordedNode read_node(const JsonValue& value) {
    RecordedNode node{.guid = read_guid(value["guid"]),
                      .type = coded<NodeType>(value["type"], "adapter, switch or router"),
                      .system_guid = read_guid(value["system_guid"]),
                      .port_count = static_cast<uint8_t>(value["port_count"].number(UINT8_MAX)),
                      .settings = node_settings_.named(value.find("settings")),
                      .switch_settings = switch_settings_.named(value.find("switch_settings"))};
    if (const auto name = value.find("name")) node.description = read_name(*name);
    const std::vector<JsonValue> ports = value["ports"].items();
    port_total_ += ports.size();
    if (port_total_ > max_ports) {
      throw value.error(fmt::format("the file has more than the limit of {} ports", max_ports));
    }
    node.ports.reserve(std::min<size_t>(ports.size(), UINT8_MAX));
    std::array<bool, UINT8_MAX + 1> seen{};
    for (const JsonValue& item : ports) {
      const RecordedPort& port = node.ports.emplace_back(read_port(item));
      if (std::exchange(seen[port.number], true)) throw item.error("the port is listed twice");
      if (port.peer) cabled_.emplace_back(PortAddress{node.guid, port.number}, item);
      has_paths_ = has_paths_ || port.path;
      if (port.path && !item["path"].find("sl")) has_path_sls_ = false;
    }
    return node;
  }

  RecordedPort read_port(const JsonValue& value) const {
    RecordedPort port{.number = static_cast<uint8_t>(value["port"].number(UINT8_MAX)),
                      .settings = port_settings_.named(value.find("settings"))};
    if (const auto state = value.find("state")) {
      port.state = coded<PortState>(*state, "Down, Init, Armed or Active");
    }
    if (const auto width = value.find("width"))
      port.width = coded<Width>(*width, "a width such as 4x");
    if (const auto speed = value.find("speed"))
      port.speed = coded<Speed>(*speed, "a speed such as EDR");
    if (const auto mtu = value.find("mtu")) port.mtu = read_mtu(*mtu);
    if (const auto peer = value.find("peer")) {
      port.peer = {read_guid(*peer), static_cast<uint8_t>(value["peer_port"].number(UINT8_MAX))};
    }
    if (const auto qos = value.find("qos")) {
      port.qos = {read_qos_table((*qos)["sl2vl"]), read_qos_table((*qos)["vlarb_low"]),
                  read_qos_table((*qos)["vlarb_high"])};
    }
    if (const auto guid = value.find("guid")) {
      port.guid = read_guid(*guid);
      port.lid = static_cast<Lid>(value["lid"].number(UINT16_MAX));
      port.lmc = value["lmc"].number(7);
      if (const auto pkeys = value.find("pkeys")) port.pkeys = pkeys->items(read_pkey);
      if (const auto path = value.find("path"))
        port.path = read_parameters(*path, path->find("sl"));
    }
    return port;
  }

  // Deleting a node from the file takes its cables with it.
  static void check_cable(Inventory& inventory, PortAddress address, const JsonValue& value) {
    auto& port = const_cast<RecordedPort&>(*inventory.port(address));
    if (!inventory.node(port.peer->node)) return port.peer.reset();
    const RecordedPort* other = inventory.port(*port.peer);
    if (!other || other->peer != address) throw value.error("its peer is not cabled back to it");
  }

  JsonValue root_;
  SettingsPool<NodeRecord> node_settings_;
  SettingsPool<SwitchInfoRecord> switch_settings_;
  SettingsPool<PortInfoRecord> port_settings_;
  std::deque<std::pair<PortAddress, JsonValue>> cabled_;
  size_t port_total_ = 0;
  bool has_paths_ = false;
  bool has_path_sls_ = true;
};

RecordedSm read_sm(const JsonValue& value) {
  return {read_guid(value["port_guid"]), static_cast<uint8_t>(value["priority"].number(15)),
          coded<SmState>(value["state"], "master, standby, discovering or inactive")};
}

RecordedGroup read_group(const JsonValue& value) {
  const auto mgid = parse_gid(std::string(trim(value["mgid"].text())));
  if (!mgid) throw value["mgid"].error("expected a GID, such as ff12:401b:ffff::ffff:ffff");
  return {.mgid = *mgid,
          .configured = value["origin"].one_of({"unknown", "configured"}) == 1,
          .parameters = read_parameters(value, value["sl"]),
          .qkey = static_cast<uint32_t>(value["qkey"].number(UINT32_MAX)),
          .tclass = static_cast<uint8_t>(value["tclass"].number(UINT8_MAX)),
          .flow_label = static_cast<uint32_t>(value["flow_label"].number(0xfffff)),
          .hop_limit = static_cast<uint8_t>(value["hop_limit"].number(UINT8_MAX))};
}

RecordedPartition read_partition(const JsonValue& value) {
  const auto reason = [&](std::string_view member) {
    const auto text = value.find(member);
    return text ? printable(text->text()) : "";
  };
  RecordedPartition partition{.number = static_cast<uint16_t>(value["partition"].number(0x7fff)),
                              .group_unseen = reason("group_unseen"),
                              .paths_unseen = reason("paths_unseen")};
  if (const auto group = value.find("group"); group && group->is_text()) {
    partition.lacks_group = group->one_of({"none"}) == 0;
  } else if (group) {
    partition.hidden_group = {.mgid = ipoib_broadcast_gid(PKey{partition.number}),
                              .configured = true,
                              .parameters = read_parameters(*group, (*group)["sl"]),
                              .tclass = static_cast<uint8_t>((*group)["tclass"].number(UINT8_MAX))};
  }
  const std::vector<JsonValue> paths = value["paths"].items();
  if (paths.size() > max_member_paths) {
    throw value["paths"].error(fmt::format("more than the limit of {} paths", max_member_paths));
  }
  for (const JsonValue& item : paths) {
    MemberPath& path = partition.paths.emplace_back();
    path = {read_guid(item["from"]), read_guid(item["to"])};
    if (const auto found = item.find("path"))
      path.parameters = read_parameters(*found, found->find("sl"));
  }
  return partition;
}

template <class T>
std::optional<std::vector<T>> read_list(const std::optional<JsonValue>& list,
                                        T (*read)(const JsonValue&)) {
  return list ? std::optional(list->items(read)) : std::nullopt;
}

std::pair<Guid, Guid> read_pair(const JsonValue& value) {
  return {read_guid(value["from"]), read_guid(value["to"])};
}

routing::Summary read_routing(const JsonValue& value) {
  const auto figure = [&](const char* name) {
    return static_cast<unsigned>(value[name].number(INT32_MAX));
  };
  const auto loop = value.find("credit_loop");
  const auto& [unknown, none, avoided, present] = routing::credit_loop_names;
  return {
      figure("hosts"),
      figure("links"),
      figure("most_hops"),
      figure("mean_hops_tenths"),
      figure("links_in_use_percent"),
      figure("overload_percent"),
      figure("bandwidth_percent"),
      static_cast<routing::CreditLoop>(loop ? loop->one_of({unknown, none, avoided, present}) : 0),
      read_list(value.find("broken"), read_pair)};
}

}  // namespace

Inventory parse_inventory_json(const TextFile& file) {
  const JsonFile json(file, inventory_format, inventory_version);
  const JsonValue root = json.root();
  Inventory inventory{.origin = file.path,
                      .sms = read_list(root.find("sms"), read_sm),
                      .groups = read_list(root.find("groups"), read_group)};
  inventory.partitions = read_list(root.find("partitions"), read_partition);
  if (const auto by = root.find("recorded_by")) {
    inventory.recorded_by = {read_guid((*by)["port_guid"]),
                             (*by)["trust"].one_of({"untrusted", "trusted"}) == 1,
                             (*by)["pkeys"].items(read_pkey)};
  }
  for (const JsonValue& sentence : root.items_of("not_recorded")) {
    inventory.not_recorded.push_back(printable(sentence.text()));
  }
  if (const auto prefix = root.find("subnet_prefix")) inventory.subnet_prefix = prefix->number();
  if (const auto sa = root.find("sa")) {
    inventory.sa = {static_cast<uint16_t>((*sa)["capability_mask"].number(UINT16_MAX)),
                    static_cast<uint32_t>((*sa)["capability_mask2"].number(UINT32_MAX))};
  }
  if (const auto routes = root.find("routing")) inventory.routing = read_routing(*routes);
  for (const JsonValue& each : root.items_of("ipoib")) {
    std::vector<Guid>& ports = inventory.ipoib[each["partition"].number(0x7fff)];
    for (const JsonValue& port : each["ports"].items()) ports.push_back(read_guid(port));
    std::ranges::sort(ports);
  }
  NodeReader(root).read_into(inventory);
  if (const auto& all = inventory.partitions;
      all && std::ranges::adjacent_find(*all, {}, &RecordedPartition::number) != all->end()) {
    throw root["partitions"].error("a partition is listed twice");
  }
  return inventory;
}

}  // namespace ibconform
