#include "harness/configuration/qos_policy.h"

#include <algorithm>
#include <set>
#include <utility>

#include "harness/base/text.h"

namespace ibconform {
namespace {

using Ranges = QosPolicy::Ranges;
using Rule = QosPolicy::Rule;

// "7-9, 11", each with `base` added.
Ranges ranges_in(std::string_view text, uint64_t base = 0) {
  Ranges ranges;
  for (const std::string_view range : parts_of(text, ",")) {
    const auto ends = parts_of(range, "-");
    if (ends.empty()) continue;
    ranges.emplace_back(std::minmax(
        {base + sm_number(ends.front()).value_or(0), base + sm_number(ends.back()).value_or(0)}));
  }
  return ranges;
}

Ranges partitions_in(std::string_view text) {
  Ranges ranges = ranges_in(text);
  for (auto& [first, last] : ranges) {
    first = partition_of(static_cast<PKey>(first));
    last = partition_of(static_cast<PKey>(last));
  }
  return ranges;
}

bool ranges_admit(const Ranges& ranges, std::optional<uint64_t> value) {
  return ranges.empty() || std::ranges::any_of(ranges, [&](const auto& range) {
           return value && range.first <= *value && *value <= range.second;
         });
}

// "iser", "sdp, port-num 100-200" or "any, pkey 0x10".
std::optional<Rule> protocol_rule(std::string_view text) {
  constexpr uint64_t sdp = 0x10000;
  constexpr uint64_t rdma_cm = 0x1060000;
  const std::string_view protocol = trim(text.substr(0, text.find(',')));
  std::string_view list = trim(text.substr(std::min(text.find(','), text.size() - 1) + 1));
  const std::string_view by = take_word(list);
  if (by == "service-id") return Rule{.service_ids = ranges_in(list)};
  if (by == "pkey") return Rule{.partitions = partitions_in(list)};
  if (by == "source-port-guid") return Rule{.sources = ranges_in(list)};
  if (by == "target-port-guid") return Rule{.destinations = ranges_in(list)};
  if (by == "port-num")
    return Rule{.service_ids = ranges_in(list, protocol == "sdp" ? sdp : rdma_cm)};
  if (!by.empty()) return std::nullopt;
  if (protocol == "sdp") return Rule{.service_ids = ranges_in("0-0xffff", sdp)};
  if (protocol == "rds") return Rule{.service_ids = ranges_in("18634", rdma_cm)};
  if (protocol == "iser") return Rule{.service_ids = ranges_in("3260", rdma_cm)};
  if (protocol == "ipoib") return Rule{.partitions = ranges_in("0x7fff")};
  return std::nullopt;
}

using PolicyBlock = std::multimap<std::string, std::string>;

std::string value_in(const PolicyBlock& block, const std::string& name) {
  std::string all;
  for (auto [at, end] = block.equal_range(name); at != end; ++at) {
    all += (all.empty() ? "" : ",") + at->second;
  }
  return all;
}

QosLevel level_in(const PolicyBlock& block) {
  const auto number = [&](const std::string& name) -> std::optional<uint8_t> {
    return sm_number(value_in(block, name));
  };
  return {number("sl"), number("mtu-limit"), number("rate-limit"), number("packet-life")};
}

}  // namespace

QosPolicy parse_qos_policy(const TextFile& file) {
  std::map<std::string, std::string> groups;
  std::map<std::string, QosLevel> levels;
  std::vector<PolicyBlock> matches;
  std::vector<Rule> protocols;
  QosPolicy policy;
  PolicyBlock block;
  bool in_protocols = false;
  for (const Line& line : file.lines()) {
    const std::string text = lower_case(trim(line.text.substr(0, line.text.find('#'))));
    const std::string name(trim(std::string_view(text).substr(0, text.find(':'))));
    const std::string value(trim(text.substr(std::min(text.find(':'), text.size() - 1) + 1)));
    constexpr std::string_view keyword = "port-guid";
    if (const size_t at = name.find(keyword); at != name.npos) {
      for (const auto& [first, last] :
           ranges_in(name == keyword ? value : name.substr(at + keyword.size()))) {
        policy.guids.push_back({line.number, first, last});
      }
    }
    if (name.ends_with("qos-ulps")) {
      in_protocols = name == "qos-ulps";
    } else if (in_protocols && name == "default") {
      policy.otherwise = {sm_number(value)};
    } else if (in_protocols) {
      std::optional<Rule> rule = protocol_rule(name);
      policy.is_modelled &= rule.has_value();
      if (!rule) continue;
      rule->level = {sm_number(value)};
      protocols.push_back(*rule);
    } else if (!name.starts_with("end-")) {
      if (!value.empty() && name != "use") block.emplace(name, value);
    } else if (const PolicyBlock whole = std::exchange(block, {}); name == "end-port-group") {
      policy.is_modelled &= whole.size() == whole.count("name") + whole.count("port-guid");
      groups[value_in(whole, "name")] = value_in(whole, "port-guid");
    } else if (name == "end-qos-level") {
      policy.is_modelled &= !whole.contains("pkey");
      levels[value_in(whole, "name")] = level_in(whole);
    } else if (name == "end-qos-match-rule") {
      matches.push_back(whole);
    }
  }

  const auto ports_of = [&](const std::string& names) {
    std::string guids;
    for (const std::string_view name : parts_of(names, ","))
      guids += groups[std::string(name)] + ',';
    return ranges_in(guids);
  };
  for (const PolicyBlock& match : matches) {
    policy.rules.push_back(
        {ports_of(value_in(match, "source")), ports_of(value_in(match, "destination")),
         ranges_in(value_in(match, "service-id")), ranges_in(value_in(match, "qos-class")),
         partitions_in(value_in(match, "pkey")), levels[value_in(match, "qos-level-name")]});
  }
  policy.rules.insert(policy.rules.end(), protocols.begin(), protocols.end());
  if (levels.contains("default")) policy.otherwise = levels["default"];
  return policy;
}

const QosLevel& QosPolicy::level_for(Guid source, Guid destination,
                                     const QosRequest& request) const {
  const auto first = std::ranges::find_if(rules, [&](const Rule& rule) {
    return ranges_admit(rule.sources, raw(source)) &&
           ranges_admit(rule.destinations, raw(destination)) &&
           ranges_admit(rule.service_ids, request.service_id) &&
           ranges_admit(rule.qos_classes, request.qos_class) &&
           ranges_admit(rule.partitions, request.partition);
  });
  return first == rules.end() ? otherwise : first->level;
}

std::vector<QosRequest> QosPolicy::telling_requests() const {
  std::set<QosRequest> requests;
  for (const Rule& rule : rules) {
    const std::pair<const Ranges*, std::optional<uint64_t> QosRequest::*> criteria[] = {
        {&rule.service_ids, &QosRequest::service_id},
        {&rule.qos_classes, &QosRequest::qos_class},
        {&rule.partitions, &QosRequest::partition}};
    QosRequest matching;
    for (const auto& [ranges, part] : criteria) {
      if (!ranges->empty()) matching.*part = ranges->front().first;
    }
    for (const auto& [ranges, part] : criteria) {
      for (const auto& [first, last] : *ranges) {
        for (const uint64_t value : {first == 0 ? 0 : first - 1, first, last, last + 1}) {
          QosRequest request = matching;
          request.*part = value;
          requests.insert(request);
        }
      }
    }
  }
  return {requests.begin(), requests.end()};
}

}  // namespace ibconform
