// assets/nodes.js reads this. A fabric has few kinds of link and few sets of partitions, so each is
// spelt out once, under "words".
#include <fmt/format.h>

#include "harness/base/json_document.h"
#include "harness/base/text.h"
#include "reports/html/fabric_map.h"

namespace ibconform {
namespace {

class NodeDirectory {
 public:
  explicit NodeDirectory(const FabricMap& map) : map_(map) {
    for (const auto& [guid, node] : map.nodes) numbers_.emplace(guid, numbers_.size());
  }

  Json json() && {
    Json nodes = Json::array();
    for (const auto& [guid, node] : map_.nodes) {
      Json ports = Json::array();
      for (const FabricMap::Port& port : node.ports) ports.push_back(json_of(port));
      nodes.push_back({fmt::format("{:x}", raw(guid)), printable(node.name), std::move(ports)});
    }
    return {{"words", words_}, {"nodes", std::move(nodes)}};
  }

 private:
  size_t number_of(const std::string& words) {
    const auto [place, is_new] = word_numbers_.emplace(words, words_.size());
    if (is_new) words_.push_back(printable(words));
    return place->second;
  }

  // Number, link, peer and the peer's port; for an end port also GUID, LID, LMC and partitions.
  Json json_of(const FabricMap::Port& port) {
    const bool cabled = port.peer && numbers_.contains(port.peer->node);
    Json json = {port.number, number_of(port.link), cabled ? numbers_.at(port.peer->node) : -1,
                 cabled ? port.peer->port : 0};
    if (port.guid != Guid{}) {
      json.insert(json.end(), {fmt::format("{:x}", raw(port.guid)), raw(port.lid), port.lmc,
                               number_of(port.partitions)});
    }
    return json;
  }

  const FabricMap& map_;
  std::map<Guid, int> numbers_;
  std::vector<std::string> words_;
  std::map<std::string, size_t> word_numbers_;
};

}  // namespace

std::string directory_of(const FabricMap& map) { return one_line(NodeDirectory(map).json()); }

}  // namespace ibconform
