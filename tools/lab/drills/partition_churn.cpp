#include "tools/lab/drills/partition_churn.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"

namespace ibconform::lab {

namespace {

// The site's file, in a form that means the same with more partitions after it.
std::string open_ended(const std::string& file) {
  char last = '\0';
  const TextFile whole{"", file};
  for (const Line& line : whole.lines()) {
    const std::string_view text = trim(line.text.substr(0, line.text.find('#')));
    if (!text.empty()) last = text.back();
  }
  // What OpenSM does with a file that defines nothing.
  if (last == '\0') return "Default=0x7fff,ipoib: ALL=full;";
  return last == ';' ? file : file + "\nNONE;";
}

}  // namespace

PartitionChurn::PartitionChurn(const std::string& first_file, const Cast& cast)
    : first_file_(open_ended(first_file)), added_{cast.hosts()} {
  added_.members.resize(std::min<size_t>(added_.members.size(), 3));
  for (const PortAddress member : added_.members) {
    member_list_ += (member_list_.empty() ? "" : ", ") + to_text(cast.fabric().at(member).guid);
  }
}

void PartitionChurn::add(size_t count, const Inventory& now) {
  constexpr size_t switch_port_pkeys = 64;
  std::set<uint16_t> taken;
  for (const RecordedNode& node : now.nodes) {
    for (const RecordedPort& port : node.ports) {
      size_t others = 0;
      for (const PKey key : port.pkeys.value_or(std::vector<PKey>{})) {
        taken.insert(partition_of(key));
        others += is_valid(key) && !added_.ever.contains(partition_of(key)) ? 1 : 0;
      }
      if (std::ranges::count(added_.members, PortAddress{node.guid, port.number}) == 0) continue;
      const size_t capacity =
          std::min<size_t>(node.settings.values[NodeRecord::partition_cap], switch_port_pkeys);
      count = std::min(count, capacity - std::min(capacity, others + added_.current.size()));
    }
  }
  while (count > 0 && last_ > 1) {
    if (taken.contains(--last_)) continue;
    added_.current.insert(last_);
    added_.ever.insert(last_);
    --count;
  }
}

std::string PartitionChurn::file() const {
  std::string text = first_file_ + '\n';
  for (const uint16_t number : added_.current) {
    // One has a broadcast group, which the slowest host can join.
    const char* group = number == *added_.current.rbegin() ? ",ipoib,mtu=2,rate=2" : "";
    text += fmt::format("drill{0:x}={0:#x}{1},defmember=full: {2};\n", number, group, member_list_);
  }
  return text;
}

}  // namespace ibconform::lab
