#include "harness/cabling/namesakes.h"

#include "harness/base/edit_distance.h"
#include "harness/base/text.h"
#include "harness/inventory/hosts.h"
#include "harness/inventory/lookup/node_names.h"

namespace ibconform::cabling {
namespace {

std::string plain(std::string_view name) {
  std::string words;
  for (name = trim(name); !name.empty();) words.append(words.empty() ? "" : " ") += take_word(name);
  return lower_case(words);
}

// "gpu1 mlx5_0" for "gpu1.cluster mlx5_0" and "gpu1/mlx5_0". Empty if it names no device.
std::string host_and_device(std::string_view name) {
  const AdapterName parts = adapter_name_in(name);
  return parts.host.empty() || parts.device.empty() ? "" : parts.host + ' ' + parts.device;
}

void add_once(Namesakes& nodes, const RecordedNode& node) {
  if (nodes.empty() || nodes.back() != &node) nodes.push_back(&node);
}

}  // namespace

NodeDirectory::NodeDirectory(const Inventory& fabric, const NameMap& names) {
  for (const RecordedNode& node : fabric.nodes) {
    const auto mapped = names.find(node.guid);
    for (const std::string& name :
         {node.description.value_or(""), mapped == names.end() ? "" : mapped->second}) {
      if (name.empty()) continue;
      add_once(by_whole_name_[plain(name)], node);
      add_once(by_short_name_[short_name_in(name)], node);
      add_once(by_short_name_[host_and_device(name)], node);
    }
    add_once(by_guid_[node.guid], node);
    for (const RecordedPort& port : node.ports) {
      if (port.guid != Guid{}) add_once(by_guid_[port.guid], node);
    }
  }
  by_short_name_.erase("");
}

const Namesakes& NodeDirectory::find(std::string_view name) const {
  const std::string key = plain(name);
  if (const auto found = by_whole_name_.find(key); found != by_whole_name_.end())
    return found->second;
  for (const std::string& shorter : {key, host_and_device(key)}) {
    if (by_short_name_.contains(shorter)) return by_short_name_.at(shorter);
  }
  const auto found = by_guid_.find(parse_guid(key).value_or(Guid{}));
  return found == by_guid_.end() ? nobody_ : found->second;
}

std::string nearest_name(std::string_view name, const Namesakes& candidates) {
  NearNames near(plain(name));
  for (const RecordedNode* node : candidates) {
    const std::string description = node->description.value_or("");
    near.consider(plain(description), description);
    near.consider(short_name_in(description), description);
  }
  return near.nearest();
}

}  // namespace ibconform::cabling
