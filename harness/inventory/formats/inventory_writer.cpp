#include <fmt/format.h>

#include <map>

#include "harness/base/json_document.h"
#include "harness/base/text.h"
#include "harness/inventory/formats/inventory_file.h"

namespace ibconform {
namespace {

// Thousands of ports share a few sets of settings. A set is named after its content, so that its
// name does not change when the rest of the fabric does.
template <class R>
class SettingsWriter {
 public:
  void refer(Json& holder, const char* member, const Settings<R>& settings) {
    if (settings.known == 0) return;
    if (!last_ || last_->second != settings) {
      uint32_t name = hash(settings);
      while (sets_.try_emplace(name, settings).first->second != settings) ++name;
      last_ = &*sets_.find(name);
    }
    holder[member] = fmt::format("{:08x}", last_->first);
  }

  void write(JsonDocument& file, std::string_view member) const {
    file.start_object(member);
    for (const auto& [name, set] : sets_) file.add_item(fmt::format("{:08x}", name), json_of(set));
  }

 private:
  static uint32_t hash(const Settings<R>& settings) {
    uint32_t fnv = 2166136261U ^ static_cast<uint32_t>(settings.known);
    for (const uint8_t byte : settings.values.bytes) fnv = (fnv ^ byte) * 16777619U;
    return fnv;
  }

  static Json json_of(const Settings<R>& settings) {
    Json json = Json::object();
    const auto& fields = setting_fields(R::layout);
    for (size_t index = 0; index < fields.size(); ++index) {
      if (!settings.has(index)) continue;
      const Field& field = *fields[index];
      const std::string text = field.text_in(settings.values.bytes);
      const uint64_t value = read_bits(settings.values.bytes, field.offset, field.width);
      json[std::string(field.name)] = text.starts_with("0x") ? Json(text) : Json(value);
    }
    return json;
  }

  std::map<uint32_t, Settings<R>> sets_;
  const std::pair<const uint32_t, Settings<R>>* last_ = nullptr;
};

// With its backslashes escaped too, so that the exact bytes can be read back.
std::string stored_name(const std::string& description) {
  std::string escaped;
  for (const char letter : description) {
    escaped += letter == '\\' ? std::string_view("\\x5c") : std::string_view(&letter, 1);
  }
  return printable(escaped);
}

// An object that outgrows its room copies all that it holds, and a large fabric has 200,000.
Json roomy_object() {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(16);
  return json;
}

Json texts_of(const auto& values) {
  Json list = Json::array();
  for (const auto value : values) list.push_back(to_text(value));
  return list;
}

// A code that we do not know is kept, as text.
Json mtu_json(Mtu mtu) { return mtu_bytes(mtu) > 0 ? Json(mtu_bytes(mtu)) : Json(to_text(mtu)); }
Json rate_json(Rate rate) {
  return rate.defined() ? plain_number(rate.gbps()) : Json(to_text(rate));
}

Json parameters_json(const PathParameters& path, bool with_sl = true) {
  Json json = roomy_object();
  json["pkey"] = to_text(path.pkey);
  if (with_sl) json["sl"] = path.sl;
  json["mtu"] = mtu_json(path.mtu);
  json["gbps"] = rate_json(path.rate);
  json["lifetime"] = path.lifetime;
  return json;
}

Json ends_json(Guid from, Guid to) { return {{"from", to_text(from)}, {"to", to_text(to)}}; }

Json routing_json(const routing::Summary& routes) {
  Json json = {{"hosts", routes.hosts},
               {"links", routes.links},
               {"most_hops", routes.most_hops},
               {"mean_hops_tenths", routes.mean_hops_tenths},
               {"links_in_use_percent", routes.links_in_use_percent},
               {"overload_percent", routes.overload_percent},
               {"bandwidth_percent", routes.bandwidth_percent},
               {"credit_loop", routing::credit_loop_names.at(raw(routes.credit_loop))}};
  if (!routes.broken) return json;
  Json& broken = json["broken"] = Json::array();
  for (const auto& [from, to] : *routes.broken) broken.push_back(ends_json(from, to));
  return json;
}

Json subnet_json(const Inventory& inventory) {
  Json json = {{"format", inventory_format}, {"version", inventory_version}};
  if (const auto& viewpoint = inventory.recorded_by) {
    json["recorded_by"] = {{"port_guid", to_text(viewpoint->port_guid)},
                           {"trust", viewpoint->trusted ? "trusted" : "untrusted"},
                           {"pkeys", texts_of(viewpoint->pkeys)}};
  }
  Json& sentences = json["not_recorded"] = Json::array();
  for (const std::string& each : inventory.not_recorded) sentences.push_back(printable(each));
  if (const auto prefix = inventory.subnet_prefix) {
    json["subnet_prefix"] = fmt::format("{:#018x}", *prefix);
  }
  if (const auto& sa = inventory.sa) {
    json["sa"] = {{"capability_mask", fmt::format("{:#06x}", sa->mask)},
                  {"capability_mask2", fmt::format("{:#010x}", sa->mask2)}};
  }
  if (inventory.routing) json["routing"] = routing_json(*inventory.routing);
  return json;
}

class InventoryWriter {
 public:
  std::string write(const Inventory& inventory) && {
    has_path_sls_ = inventory.has_path_sls;
    file_.add(subnet_json(inventory));
    if (inventory.sms) write_list("sms", *inventory.sms);
    if (inventory.groups) write_list("groups", *inventory.groups);
    if (inventory.partitions) write_list("partitions", *inventory.partitions);
    if (!inventory.ipoib.empty()) write_list("ipoib", inventory.ipoib);
    write_list("nodes", inventory.nodes);
    node_settings_.write(file_, "node_settings");
    switch_settings_.write(file_, "switch_settings");
    port_settings_.write(file_, "port_settings");
    return file_.finish();
  }

 private:
  void write_list(std::string_view member, const auto& items) {
    file_.start_list(member);
    for (const auto& item : items) file_.add_item(json_of(item));
  }

  static Json json_of(const RecordedSm& sm) {
    return {{"port_guid", to_text(sm.port_guid)},
            {"priority", sm.priority},
            {"state", to_text(sm.state)}};
  }

  static Json json_of(const RecordedGroup& group) {
    Json json = {{"mgid", to_text(group.mgid)},
                 {"origin", group.configured ? "configured" : "unknown"}};
    json.update(parameters_json(group.parameters));
    json.update({{"qkey", fmt::format("{:#010x}", group.qkey)},
                 {"tclass", group.tclass},
                 {"flow_label", group.flow_label},
                 {"hop_limit", group.hop_limit}});
    return json;
  }

  Json json_of(const RecordedPartition& partition) const {
    Json json = {{"partition", to_text(PKey{partition.number})}};
    if (partition.lacks_group) json["group"] = "none";
    if (const auto& group = partition.hidden_group) {
      json["group"] = parameters_json(group->parameters);
      json["group"]["tclass"] = group->tclass;
    }
    if (!partition.group_unseen.empty()) json["group_unseen"] = printable(partition.group_unseen);
    if (!partition.paths_unseen.empty()) json["paths_unseen"] = printable(partition.paths_unseen);
    Json& paths = json["paths"] = Json::array();
    for (const auto& [from, to, parameters] : partition.paths) {
      Json& path = paths.emplace_back(ends_json(from, to));
      if (parameters) path["path"] = parameters_json(*parameters, has_path_sls_);
    }
    return json;
  }

  static Json json_of(const std::pair<const uint16_t, std::vector<Guid>>& ipoib) {
    return {{"partition", to_text(PKey{ipoib.first})}, {"ports", texts_of(ipoib.second)}};
  }

  Json json_of(const RecordedNode& node) {
    Json json = roomy_object();
    json["guid"] = to_text(node.guid);
    json["type"] = to_text(node.type);
    if (node.description) json["name"] = stored_name(*node.description);
    json["system_guid"] = to_text(node.system_guid);
    json["port_count"] = node.port_count;
    node_settings_.refer(json, "settings", node.settings);
    switch_settings_.refer(json, "switch_settings", node.switch_settings);
    Json& ports = json["ports"] = Json::array();
    for (const RecordedPort& port : node.ports) ports.push_back(json_of(port));
    return json;
  }

  Json json_of(const RecordedPort& port) {
    Json json = roomy_object();
    json["port"] = port.number;
    if (port.guid != Guid{} || port.lid != Lid{}) {
      json["guid"] = to_text(port.guid);
      json["lid"] = raw(port.lid);
      json["lmc"] = port.lmc;
    }
    if (port.state != PortState{}) json["state"] = to_text(port.state);
    if (port.width != Width{}) json["width"] = to_text(port.width);
    if (port.speed != Speed{}) json["speed"] = to_text(port.speed);
    if (port.mtu != Mtu{}) json["mtu"] = mtu_json(port.mtu);
    if (port.peer) {
      json["peer"] = to_text(port.peer->node);
      json["peer_port"] = port.peer->port;
    }
    port_settings_.refer(json, "settings", port.settings);
    if (port.pkeys) json["pkeys"] = texts_of(*port.pkeys);
    if (port.path) json["path"] = parameters_json(*port.path, has_path_sls_);
    if (port.qos) {
      json["qos"] = {{"sl2vl", port.qos->sl_to_vl},
                     {"vlarb_low", port.qos->arbitration_low},
                     {"vlarb_high", port.qos->arbitration_high}};
    }
    return json;
  }

  JsonDocument file_{
      JsonSpacing{.indent = "", .colon = ":", .inner_lists = {"broken", "paths", "ports"}}};
  bool has_path_sls_ = true;
  SettingsWriter<NodeRecord> node_settings_;
  SettingsWriter<SwitchInfoRecord> switch_settings_;
  SettingsWriter<PortInfoRecord> port_settings_;
};

}  // namespace

std::string inventory_json(const Inventory& inventory) {
  return InventoryWriter().write(inventory);
}

}  // namespace ibconform
