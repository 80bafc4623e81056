#include <fmt/format.h>

#include "harness/inventory/capture/extras.h"

namespace ibconform {
namespace {

constexpr size_t sampled_adapters = 16;
constexpr size_t sampled_switches = 8;

struct SampledPort {
  Lid lid;
  uint8_t number;
  bool on_switch;
};

// Spreads the sample over the fabric: GUIDs that are close are often in one rack.
uint64_t scrambled(Guid guid) { return raw(guid) * 0x9e37'79b9'7f4a'7c15; }

// Of a switch, the first and the last cabled port: as a rule one faces a host and one a switch.
void sample_ports(const RecordedNode& node, std::vector<SampledPort>& sample) {
  std::vector<const RecordedPort*> cabled;
  for (const RecordedPort& port : node.ports) {
    if (port.peer && port.number <= node.port_count) cabled.push_back(&port);
  }
  if (cabled.size() > 2) cabled.erase(cabled.begin() + 1, cabled.end() - 1);
  for (const RecordedPort* port : cabled) {
    sample.push_back(
        {node.is_switch() ? node.ports.front().lid : port->lid, port->number, node.is_switch()});
  }
}

std::vector<const RecordedNode*> draw_nodes(const Inventory& inventory) {
  std::vector<std::pair<uint64_t, const RecordedNode*>> ranked;
  for (const RecordedNode& node : inventory.nodes) ranked.emplace_back(scrambled(node.guid), &node);
  std::sort(ranked.begin(), ranked.end());
  std::vector<const RecordedNode*> sample;
  size_t adapters = 0;
  size_t switches = 0;
  for (const auto& [rank, node] : ranked) {
    if (node->is_aggregation_node()) continue;
    if (node->is_switch() ? switches++ < sampled_switches : adapters++ < sampled_adapters) {
      sample.push_back(node);
    }
  }
  return sample;
}

std::vector<SampledPort> choose_sample(World& world, const Inventory& inventory) {
  const auto find = [&](Guid guid) {
    const auto found = std::ranges::find(inventory.nodes, guid, &RecordedNode::guid);
    return found == inventory.nodes.end() ? nullptr : &*found;
  };
  std::vector<SampledPort> sample;
  for (const RecordedNode* node :
       settled_sample(world, "nodes, for QoS", draw_nodes(inventory), &RecordedNode::guid, find))
    sample_ports(*node, sample);
  return sample;
}

void add_requests(const SampledPort& port, std::vector<Request>& requests) {
  auto mapping = Query<SlToVlRecord>().where(SlToVlRecord::lid, port.lid);
  auto arbitration = Query<VlArbitrationRecord>().where(VlArbitrationRecord::lid, port.lid);
  if (port.on_switch) {
    mapping.where(SlToVlRecord::input_port, 1).where(SlToVlRecord::output_port, port.number);
    arbitration.where(VlArbitrationRecord::output_port, port.number);
  }
  requests.push_back(mapping.request(Method::get_table));
  requests.push_back(arbitration.request(Method::get_table));
}

std::string mapping_text(const SlToVlRecord& record) {
  std::array<unsigned, 16> vls{};
  for (size_t sl = 0; sl < vls.size(); ++sl) vls[sl] = record.vl(sl);
  return fmt::format("{}", fmt::join(vls, ","));
}

// The entries of two blocks, less those of weight 0, which the port skips.
std::string arbitration_text(std::span<const VlArbitrationRecord> records, uint8_t first_block) {
  std::vector<std::string> entries;
  for (const int block : {first_block + 0, first_block + 1}) {
    for (const VlArbitrationRecord& record : records) {
      if (record[VlArbitrationRecord::block_num] != block) continue;
      const Bytes pairs = record[VlArbitrationRecord::entries];
      for (size_t at = 0; at < pairs.size(); at += 2) {
        if (pairs[at + 1] != 0)
          entries.push_back(fmt::format("{}:{}", pairs[at] & 15, pairs[at + 1]));
      }
    }
  }
  return fmt::format("{}", fmt::join(entries, ","));
}

}  // namespace

bool record_qos_sample(Client& client, const Inventory& inventory, Assembly& assembly) {
  const std::vector<SampledPort> sample = choose_sample(client.world(), inventory);
  std::vector<Request> requests;
  for (const SampledPort& port : sample) add_requests(port, requests);
  // Both records are optional, and an SA may ignore what it does not serve.
  if (sample.empty() || !client.exchange_or_silence(requests[0]) ||
      !client.exchange_or_silence(requests[1])) {
    return false;
  }
  const std::vector<AnyReply> replies = client.exchange_all(requests);
  bool recorded = false;
  for (size_t index = 0; index < sample.size(); ++index) {
    const auto mapping = replies[2 * index].table.as<SlToVlRecord>();
    const auto arbitration = replies[2 * index + 1].table.as<VlArbitrationRecord>();
    if (mapping.size() != 1 || !replies[2 * index + 1].ok()) continue;
    assembly.port(sample[index].lid, sample[index].number)->qos =
        QosTables{mapping_text(mapping[0]), arbitration_text(arbitration, 1),
                  arbitration_text(arbitration, 3)};
    recorded = true;
  }
  return recorded;
}

}  // namespace ibconform
