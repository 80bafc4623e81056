// Writes by hand, for one port a line and for speed: a large fabric has 100,000 of them.
#include <fmt/format.h>

#include <map>

#include "harness/base/json_file.h"
#include "harness/inventory/formats/inventory_file.h"

namespace ibconform {
namespace {

template <class... Values>
void append(std::string& text, fmt::format_string<Values...> format, Values&&... values) {
  fmt::format_to(std::back_inserter(text), format, std::forward<Values>(values)...);
}

// A line for each item, between the brackets.
template <class Items, class Write>
void append_lines(std::string& text, std::string_view brackets, const Items& items, Write write) {
  text += brackets[0];
  for (const auto& item : items) {
    text += '\n';
    write(item);
    text += ',';
  }
  if (!items.empty()) text.back() = '\n';
  text += brackets[1];
}

// Thousands of ports share a few sets of settings. A set is named after its content, so that its
// name does not change when the rest of the fabric does.
template <class R>
class SettingsWriter {
 public:
  uint32_t name_of(const Settings<R>& settings) {
    if (last_ && last_->second == settings) return last_->first;
    uint32_t name = hash(settings);
    while (sets_.try_emplace(name, settings).first->second != settings) ++name;
    last_ = &*sets_.find(name);
    return name;
  }

  void write(std::string& text, std::string_view member) const {
    append(text, ",\n\"{}\":", member);
    append_lines(text, "{}", sets_, [&](const auto& entry) {
      append(text, "\"{:08x}\":{{{}}}", entry.first, fmt::join(members_of(entry.second), ","));
    });
  }

 private:
  static uint32_t hash(const Settings<R>& settings) {
    uint32_t fnv = 2166136261U ^ static_cast<uint32_t>(settings.known);
    for (const uint8_t byte : settings.values.bytes) fnv = (fnv ^ byte) * 16777619U;
    return fnv;
  }

  static std::vector<std::string> members_of(const Settings<R>& settings) {
    std::vector<std::string> members;
    const auto& fields = setting_fields(R::layout);
    for (size_t index = 0; index < fields.size(); ++index) {
      if (!settings.has(index)) continue;
      const Field& field = *fields[index];
      const std::string text = field.text_in(settings.values.bytes);
      const uint64_t value = read_bits(settings.values.bytes, field.offset, field.width);
      members.push_back(text.starts_with("0x") ? fmt::format(R"("{}":"{}")", field.name, text)
                                               : fmt::format(R"("{}":{})", field.name, value));
    }
    return members;
  }

  std::map<uint32_t, Settings<R>> sets_;
  const std::pair<const uint32_t, Settings<R>>* last_ = nullptr;
};

// With its backslashes escaped too, so that the exact bytes can be read back.
std::string name_json(const std::string& description) {
  std::string escaped;
  for (const char letter : description) {
    escaped += letter == '\\' ? std::string_view("\\x5c") : std::string_view(&letter, 1);
  }
  return json_string(escaped);
}

// A code that we do not know is kept, as text.
std::string mtu_json(Mtu mtu) {
  return mtu_bytes(mtu) > 0 ? std::to_string(mtu_bytes(mtu)) : json_string(to_text(mtu));
}

std::string rate_json(Rate rate) {
  return rate.defined() ? fmt::format("{}", rate.gbps()) : json_string(to_text(rate));
}

class Writer {
 public:
  std::string write(const Inventory& inventory) && {
    append(text_, "{{\n\"format\":\"{}\",\n\"version\":{}", inventory_format, inventory_version);
    has_path_sls_ = inventory.has_path_sls;
    write_subnet(inventory);
    if (inventory.sms) write_list("sms", *inventory.sms);
    if (inventory.groups) write_list("groups", *inventory.groups);
    if (inventory.partitions) write_list("partitions", *inventory.partitions);
    if (!inventory.ipoib.empty()) write_list("ipoib", inventory.ipoib);
    write_list("nodes", inventory.nodes);
    node_settings_.write(text_, "node_settings");
    switch_settings_.write(text_, "switch_settings");
    port_settings_.write(text_, "port_settings");
    text_ += "\n}\n";
    return std::move(text_);
  }

 private:
  void write_list(std::string_view member, const auto& items) {
    append(text_, ",\n\"{}\":", member);
    append_lines(text_, "[]", items, [&](const auto& item) { write_item(item); });
  }

  void write_subnet(const Inventory& inventory) {
    if (const auto& viewpoint = inventory.recorded_by) {
      append(text_, ",\n\"recorded_by\":{{\"port_guid\":\"{}\",\"trust\":\"{}\"",
             to_text(viewpoint->port_guid), viewpoint->trusted ? "trusted" : "untrusted");
      write_pkeys(viewpoint->pkeys);
      text_ += '}';
    }
    write_list("not_recorded", inventory.not_recorded);
    if (inventory.subnet_prefix) {
      append(text_, ",\n\"subnet_prefix\":\"{:#018x}\"", *inventory.subnet_prefix);
    }
    if (inventory.sa) {
      append(text_,
             ",\n\"sa\":{{\"capability_mask\":\"{:#06x}\",\"capability_mask2\":\"{:#010x}\"}}",
             inventory.sa->mask, inventory.sa->mask2);
    }
    if (const auto& routes = inventory.routing) {
      append(text_,
             ",\n"
             R"("routing":{{"hosts":{},"links":{},"most_hops":{},"mean_hops_tenths":{},)"
             R"("links_in_use_percent":{},"overload_percent":{},"bandwidth_percent":{},)"
             R"("credit_loop":"{}")",
             routes->hosts, routes->links, routes->most_hops, routes->mean_hops_tenths,
             routes->links_in_use_percent, routes->overload_percent, routes->bandwidth_percent,
             routing::credit_loop_names.at(raw(routes->credit_loop)));
      if (routes->broken) {
        text_ += R"(,"broken":)";
        append_lines(text_, "[]", *routes->broken, [&](const std::pair<Guid, Guid>& pair) {
          append(text_, R"(  {{"from":"{}","to":"{}"}})", to_text(pair.first),
                 to_text(pair.second));
        });
      }
      text_ += '}';
    }
  }

  void write_item(const std::string& sentence) { text_ += json_string(sentence); }

  void write_item(const RecordedSm& sm) {
    append(text_, R"({{"port_guid":"{}","priority":{},"state":"{}"}})", to_text(sm.port_guid),
           sm.priority, to_text(sm.state));
  }

  void write_item(const RecordedGroup& group) {
    append(text_, R"({{"mgid":"{}","origin":"{}",)", to_text(group.mgid),
           group.configured ? "configured" : "unknown");
    write_parameters(group.parameters, true);
    append(text_, R"(,"qkey":"{:#010x}","tclass":{},"flow_label":{},"hop_limit":{}}})", group.qkey,
           group.tclass, group.flow_label, group.hop_limit);
  }

  void write_item(const RecordedPartition& partition) {
    append(text_, R"({{"partition":"{:#06x}")", partition.number);
    if (partition.lacks_group) text_ += R"(,"group":"none")";
    if (const auto& group = partition.hidden_group) {
      text_ += R"(,"group":{)";
      write_parameters(group->parameters, true);
      append(text_, R"(,"tclass":{}}})", group->tclass);
    }
    write_reason("group_unseen", partition.group_unseen);
    write_reason("paths_unseen", partition.paths_unseen);
    write_paths(partition.paths);
    text_ += '}';
  }

  void write_item(const std::pair<const uint16_t, std::vector<Guid>>& ipoib) {
    append(text_, R"({{"partition":"{:#06x}","ports":)", ipoib.first);
    append_lines(text_, "[]", ipoib.second,
                 [&](Guid port) { append(text_, R"(  "{}")", to_text(port)); });
    text_ += '}';
  }

  void write_reason(std::string_view member, const std::string& reason) {
    if (!reason.empty()) append(text_, R"(,"{}":{})", member, json_string(reason));
  }

  void write_paths(const std::vector<MemberPath>& paths) {
    text_ += R"(,"paths":)";
    append_lines(text_, "[]", paths, [&](const MemberPath& path) {
      append(text_, R"(  {{"from":"{}","to":"{}")", to_text(path.from), to_text(path.to));
      write_path(path.parameters);
      text_ += '}';
    });
  }

  void write_path(const std::optional<PathParameters>& path) {
    if (!path) return;
    text_ += R"(,"path":{)";
    write_parameters(*path, has_path_sls_);
    text_ += '}';
  }

  void write_item(const RecordedNode& node) {
    append(text_, R"({{"guid":"{}","type":"{}")", to_text(node.guid), to_text(node.type));
    if (node.description) append(text_, R"(,"name":{})", name_json(*node.description));
    append(text_, R"(,"system_guid":"{}","port_count":{})", to_text(node.system_guid),
           node.port_count);
    write_settings("settings", node_settings_, node.settings);
    write_settings("switch_settings", switch_settings_, node.switch_settings);
    text_ += R"(,"ports":)";
    append_lines(text_, "[]", node.ports, [&](const RecordedPort& port) { write_port(port); });
    text_ += '}';
  }

  void write_port(const RecordedPort& port) {
    append(text_, R"(  {{"port":{})", port.number);
    if (port.guid != Guid{}) {
      append(text_, R"(,"guid":"{}","lid":{},"lmc":{})", to_text(port.guid), raw(port.lid),
             port.lmc);
    }
    if (port.state != PortState{}) append(text_, R"(,"state":"{}")", to_text(port.state));
    if (port.width != Width{}) append(text_, R"(,"width":"{}")", to_text(port.width));
    if (port.speed != Speed{}) append(text_, R"(,"speed":"{}")", to_text(port.speed));
    if (port.mtu != Mtu{}) append(text_, R"(,"mtu":{})", mtu_json(port.mtu));
    if (port.peer) {
      append(text_, R"(,"peer":"{:#018x}","peer_port":{})", raw(port.peer->node), port.peer->port);
    }
    write_settings("settings", port_settings_, port.settings);
    if (port.pkeys) write_pkeys(*port.pkeys);
    write_path(port.path);
    if (port.qos) {
      append(text_, R"(,"qos":{{"sl2vl":"{}","vlarb_low":"{}","vlarb_high":"{}"}})",
             port.qos->sl_to_vl, port.qos->arbitration_low, port.qos->arbitration_high);
    }
    text_ += '}';
  }

  template <class R>
  void write_settings(std::string_view member, SettingsWriter<R>& pool,
                      const Settings<R>& settings) {
    if (settings.known != 0) append(text_, R"(,"{}":"{:08x}")", member, pool.name_of(settings));
  }

  void write_pkeys(const std::vector<PKey>& pkeys) {
    text_ += R"(,"pkeys":[)";
    for (const PKey key : pkeys) append(text_, R"("{}",)", to_text(key));
    if (!pkeys.empty()) text_.pop_back();
    text_ += ']';
  }

  void write_parameters(const PathParameters& path, bool with_sl) {
    append(text_, R"("pkey":"{}")", to_text(path.pkey));
    if (with_sl) append(text_, R"(,"sl":{})", path.sl);
    append(text_, R"(,"mtu":{},"gbps":{},"lifetime":{})", mtu_json(path.mtu), rate_json(path.rate),
           path.lifetime);
  }

  std::string text_;
  bool has_path_sls_ = true;
  SettingsWriter<NodeRecord> node_settings_;
  SettingsWriter<SwitchInfoRecord> switch_settings_;
  SettingsWriter<PortInfoRecord> port_settings_;
};

}  // namespace

std::string inventory_json(const Inventory& inventory) { return Writer().write(inventory); }

}  // namespace ibconform
