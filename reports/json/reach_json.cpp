#include "reports/json/reach_json.h"

#include "harness/base/json_document.h"
#include "harness/base/text.h"

namespace ibconform {
namespace {

Json host_labels_json(const HostSet& hosts) {
  Json labels = Json::array();
  for (const RecordedHost* host : hosts) labels.push_back(host->label());
  return labels;
}

Json host_class_json(const HostClass& hosts) {
  Json memberships = Json::array();
  for (const PKey key : hosts.keys) {
    memberships.push_back(
        {{"partition", to_text(PKey{partition_of(key)})},
         {"membership", membership_word(key)},
         {"every_port", std::ranges::count(hosts.uneven, partition_of(key)) == 0}});
  }
  return {{"hosts", host_labels_json(hosts.hosts)}, {"memberships", std::move(memberships)}};
}

}  // namespace

std::string reach_json(const Inventory& fabric, const Reach& reach, const PartitionNames& names,
                       bool is_complete) {
  JsonDocument file;
  file.add({{"format", "ibconform-partitions"},
            {"version", 1},
            {"source", printable(fabric.origin)},
            {"complete", is_complete},
            {"unknown_hosts", host_labels_json(reach.unknown)}});
  file.start_list("classes");
  for (const HostClass& each : reach.classes) file.add_item(host_class_json(each));
  file.start_list("partitions");
  for (const auto& [number, members] : reach.partitions) {
    Json partition = {{"partition", to_text(PKey{number})}};
    if (names.contains(number)) partition["name"] = printable(names.at(number));
    partition["full"] = members.full;
    partition["limited"] = members.limited;
    file.add_item(std::move(partition));
  }
  return file.finish();
}

Json reach_changes_json(std::span<const ReachChange> changes) {
  Json all = Json::array();
  for (const ReachChange& change : changes) {
    all.push_back({{"change", change.is_gain ? "gain" : "loss"},
                   {"partition", to_text(PKey{partition_of(change.key)})},
                   {"membership", membership_word(change.key)},
                   {"from", change.from},
                   {"to", change.to.empty() ? change.from : change.to},
                   {"every_pair", change.is_every_pair},
                   {"summary", change.sentence}});
  }
  return all;
}

}  // namespace ibconform
