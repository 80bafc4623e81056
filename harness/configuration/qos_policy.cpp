#include "harness/configuration/qos_policy.h"

#include <algorithm>
#include <map>

#include "harness/base/text.h"
#include "harness/configuration/qos_syntax.h"

namespace ibconform {
namespace {

using Ranges = QosPolicy::Ranges;
using Rule = QosPolicy::Rule;

uint64_t policy_number(size_t line, const std::string& text, uint64_t least = 0,
                       uint64_t most = UINT64_MAX) {
  if (!parse_number(text)) throw FileFlaw{line, "a number is wanted"};
  const uint64_t number = leading_number(text);
  if (number < least || number > most) throw FileFlaw{line, "the number is out of range"};
  return number;
}

// "7-9, 11", with `mask` applied.
Ranges ranges_in(const PolicyEntry& entry, uint64_t mask = UINT64_MAX) {
  Ranges ranges;
  for (const std::string& range : entry.values) {
    const size_t dash = range.find('-');
    ranges.emplace_back(std::minmax({policy_number(entry.line, range.substr(0, dash)) & mask,
                                     policy_number(entry.line, range.substr(dash + 1)) & mask}));
  }
  return ranges;
}

Ranges partitions_in(const PolicyEntry& entry) { return ranges_in(entry, 0x7fff); }

void add_to(Ranges& ranges, const Ranges& more) {
  ranges.insert(ranges.end(), more.begin(), more.end());
}

bool ranges_hold(const Ranges& ranges, uint64_t value) {
  return std::ranges::any_of(
      ranges, [&](const auto& range) { return range.first <= value && value <= range.second; });
}

bool ranges_admit(const Ranges& ranges, std::optional<uint64_t> value) {
  return ranges.empty() || (value && ranges_hold(ranges, *value));
}

// The one entry of a block with this keyword; null if it has none.
const PolicyEntry* only_entry(const PolicyBlock& block, std::string_view keyword) {
  const PolicyEntry* found = nullptr;
  for (const PolicyEntry& entry : block.entries) {
    if (entry.keyword != keyword) continue;
    if (found || entry.values.size() > 1) {
      throw FileFlaw{entry.line, "`" + entry.keyword + "` is given more than once"};
    }
    found = &entry;
  }
  return found;
}

const PolicyEntry& needed_entry(const PolicyBlock& block, const std::string& keyword) {
  if (const PolicyEntry* entry = only_entry(block, keyword)) return *entry;
  throw FileFlaw{block.line, "this " + block.kind + " has no `" + keyword + "`"};
}

std::string name_of_block(const PolicyBlock& block) {
  return lower_case(needed_entry(block, "name").values[0]);
}

// "node01/p01" becomes "node01/P1".
std::string port_name_in(size_t line, const std::string& text) {
  const size_t slash = std::min(text.rfind('/'), text.size());
  const bool has_port = lower_case(text.substr(slash, 2)) == "/p";
  const uint64_t number = has_port ? leading_number(text.substr(slash + 2)) : 0;
  if (number == 0) throw FileFlaw{line, "a port's name must end as in /P1"};
  return text.substr(0, slash) + "/P" + std::to_string(number);
}

class PolicyReader {
 public:
  explicit PolicyReader(QosPolicy& policy) : policy_(policy) {}

  // Rules may name what is defined after them, and those of protocols come last.
  void read(const std::vector<PolicyBlock>& blocks) {
    for (const PolicyBlock& block : blocks) {
      if (block.kind == "port-group") read_group(block);
      if (block.kind == "qos-level") read_level(block);
    }
    for (const PolicyBlock& block : blocks) {
      if (block.kind == "qos-match-rule") read_rule(block);
    }
    for (const PolicyBlock& block : blocks) {
      if (block.kind != "qos-ulps") continue;
      for (const PolicyEntry& entry : block.entries) read_protocol(entry);
    }
    if (levels_.contains("default")) policy_.otherwise = levels_.at("default");
    if (!policy_.otherwise.sl) throw FileFlaw{1, "no level is named DEFAULT"};
  }

 private:
  Ranges guids_in(const PolicyEntry& entry) {
    Ranges ranges = ranges_in(entry);
    for (const auto& [first, last] : ranges) policy_.guids.push_back({entry.line, first, last});
    return ranges;
  }

  void read_group(const PolicyBlock& block) {
    groups_.try_emplace(name_of_block(block), policy_.groups.size());
    QosPolicy::PortGroup& group = policy_.groups.emplace_back();
    for (const PolicyEntry& entry : block.entries) {
      if (entry.keyword == "port-guid") add_to(group.guids, guids_in(entry));
      if (entry.keyword == "pkey") add_to(group.partitions, partitions_in(entry));
      for (const std::string& value : entry.values) {
        if (entry.keyword == "partition") group.partition_names.insert(value);
        if (entry.keyword == "node-type") group.types.insert(lower_case(value));
        if (entry.keyword == "port-name") group.names.insert(port_name_in(entry.line, value));
      }
    }
  }

  void read_level(const PolicyBlock& block) {
    const auto number = [&](const char* keyword, uint64_t least = 0,
                            uint64_t most = UINT64_MAX) -> std::optional<uint8_t> {
      const PolicyEntry* entry = only_entry(block, keyword);
      if (!entry) return std::nullopt;
      return policy_number(entry->line, entry->values[0], least, most);
    };
    needed_entry(block, "sl");
    QosLevel level{number("sl"), number("mtu-limit", 1, 5), number("rate-limit", 2, 63),
                   number("packet-life")};
    for (const PolicyEntry& entry : block.entries) {
      if (entry.keyword == "pkey") add_to(level.partitions, partitions_in(entry));
    }
    levels_.try_emplace(name_of_block(block), std::move(level));
  }

  template <class T>
  static const T& named(const std::map<std::string, T>& all, size_t line, const std::string& name) {
    const auto found = all.find(lower_case(name));
    if (found == all.end()) throw FileFlaw{line, "it names what is not defined"};
    return found->second;
  }

  void read_rule(const PolicyBlock& block) {
    const PolicyEntry& level = needed_entry(block, "qos-level-name");
    Rule rule{.level = named(levels_, level.line, level.values[0])};
    for (const PolicyEntry& entry : block.entries) {
      if (entry.keyword == "service-id") add_to(rule.service_ids, ranges_in(entry));
      if (entry.keyword == "qos-class") add_to(rule.qos_classes, ranges_in(entry));
      if (entry.keyword == "pkey") add_to(rule.partitions, partitions_in(entry));
      if (entry.keyword != "source" && entry.keyword != "destination") continue;
      for (const std::string& name : entry.values) {
        (entry.keyword == "source" ? rule.sources : rule.destinations)
            .push_back(named(groups_, entry.line, name));
      }
    }
    policy_.rules.push_back(std::move(rule));
  }

  // "iser : 3", "sdp, port-num 100-200 : 3" or "any, pkey 0x10 : 3".
  void read_protocol(PolicyEntry entry) {
    const size_t comma = entry.keyword.find(',');
    const std::string protocol = entry.keyword.substr(0, comma);
    const std::string by = comma == std::string::npos ? "" : entry.keyword.substr(comma + 1);
    std::string& last = entry.values.back();
    const size_t colon = by.empty() ? std::string::npos : last.find(':');
    Rule rule{.level = {policy_number(entry.line, last.substr(colon + 1), 0, 15)}};
    last = last.substr(0, colon);
    if (protocol == "default") {
      policy_.otherwise = rule.level;
      return;
    }
    if (by.ends_with("port-guid")) {
      if (by != "target-port-guid") rule.sources = {policy_.groups.size()};
      if (by != "source-port-guid") rule.destinations = {policy_.groups.size()};
      policy_.groups.push_back({guids_in(entry)});
    } else if (by == "service-id") {
      rule.service_ids = ranges_in(entry);
    } else if (by == "pkey" || protocol == "ipoib") {
      rule.partitions = by.empty() ? Ranges{{0x7fff, 0x7fff}} : partitions_in(entry);
    } else {
      rule.service_ids = services_of(protocol, by.empty() ? Ranges{} : ranges_in(entry));
    }
    policy_.rules.push_back(std::move(rule));
  }

  static Ranges services_of(const std::string& protocol, Ranges ports) {
    static const std::map<std::string, Ranges::value_type> usual{
        {"sdp", {0, 0xffff}}, {"rds", {18634, 18634}}, {"iser", {3260, 3260}}};
    const uint64_t base = protocol == "sdp" ? 0x10000 : 0x1060000;
    if (ports.empty()) ports.push_back(usual.at(protocol));
    for (auto& range : ports) range = {base + range.first, base + range.second};
    return ports;
  }

  QosPolicy& policy_;
  // By their names in lower case. Of two with one name, the first counts.
  std::map<std::string, size_t> groups_;
  std::map<std::string, QosLevel> levels_;
};

}  // namespace

QosPolicy parse_qos_policy(const TextFile& file) {
  QosPolicy policy;
  try {
    PolicyReader(policy).read(policy_blocks_in(file.content));
  } catch (const FileFlaw& flaw) {
    return {.guids = policy.guids, .flaw = flaw};
  }
  return policy;
}

bool QosLevel::admits(uint16_t partition) const { return ranges_admit(partitions, partition); }

bool QosPolicy::PortGroup::holds(const PolicyPort& port) const {
  const auto share = [](const std::set<std::string>& one, const std::set<std::string>& other) {
    return std::ranges::any_of(one, [&](const std::string& each) { return other.contains(each); });
  };
  return ranges_hold(guids, raw(port.guid)) || types.contains("all") || share(types, port.types) ||
         names.contains(port.name) || share(partition_names, port.partition_names) ||
         std::ranges::any_of(port.partitions,
                             [&](uint16_t each) { return ranges_hold(partitions, each); });
}

bool QosPolicy::admits(const std::vector<size_t>& places, const PolicyPort& port) const {
  return places.empty() ||
         std::ranges::any_of(places, [&](size_t place) { return groups[place].holds(port); });
}

bool QosPolicy::names_ports_by_partition() const {
  return std::ranges::any_of(groups, [](const PortGroup& group) {
    return !group.partitions.empty() || !group.partition_names.empty();
  });
}

const QosLevel& QosPolicy::level_for(const PolicyPort& source, const PolicyPort& destination,
                                     const QosRequest& request) const {
  const auto first = std::ranges::find_if(rules, [&](const Rule& rule) {
    return ranges_admit(rule.service_ids, request.service_id) &&
           ranges_admit(rule.qos_classes, request.qos_class) &&
           ranges_admit(rule.partitions, request.partition) && admits(rule.sources, source) &&
           admits(rule.destinations, destination);
  });
  return first == rules.end() ? otherwise : first->level;
}

std::set<QosRequest> QosPolicy::Rule::telling_requests() const {
  const std::pair<const Ranges*, std::optional<uint64_t> QosRequest::*> criteria[] = {
      {&service_ids, &QosRequest::service_id},
      {&qos_classes, &QosRequest::qos_class},
      {&partitions, &QosRequest::partition}};
  QosRequest matching;
  for (const auto& [ranges, part] : criteria) {
    if (!ranges->empty()) matching.*part = ranges->front().first;
  }
  std::set<QosRequest> requests;
  for (const auto& [ranges, part] : criteria) {
    for (const auto& [first, last] : *ranges) {
      for (const uint64_t value : {first == 0 ? 0 : first - 1, first, last, last + 1}) {
        QosRequest request = matching;
        request.*part = value;
        // A query has 12 bits for the class.
        if (request.qos_class.value_or(0) <= 0xfff) requests.insert(request);
      }
    }
  }
  return requests;
}

std::set<QosRequest> QosPolicy::telling_requests() const {
  std::set<QosRequest> requests;
  for (const Rule& rule : rules) requests.merge(rule.telling_requests());
  return requests;
}

}  // namespace ibconform
