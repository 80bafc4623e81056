#include "harness/inventory/lookup/history.h"

#include <fmt/format.h>

#include "harness/base/text.h"
#include "harness/inventory/peers/like.h"

namespace ibconform {
namespace {

std::string lasting_name(const RecordedNode& node, uint8_t port, bool is_alone) {
  const AdapterName name =
      node.is_switch() ? AdapterName{} : adapter_name_in(node.description.value_or(""));
  const std::string device = name.device.empty() && !is_alone ? to_text(node.guid) : name.device;
  return printable(trim(fmt::format("{} port {}", trim(name.host + ' ' + device), port)));
}

std::string keys_by_index(std::vector<PKey> keys) {
  while (!keys.empty() && !is_valid(keys.back())) keys.pop_back();
  std::vector<std::string> texts;
  for (const PKey key : keys) {
    texts.push_back(is_valid(key) ? to_text(PKey{partition_of(key)}) +
                                        (is_full_member(key) ? " full" : " limited")
                                  : "empty");
  }
  return texts.empty() ? "none" : fmt::format("{}", fmt::join(texts, ", "));
}

}  // namespace

History::Facts History::facts_of(const Inventory& record, PortAddress address,
                                 const NameMap& names) {
  const RecordedPort& port = record.at(address);
  Facts facts;
  const auto add = [&](const char* about, bool is_known, const std::string& text) {
    if (is_known) facts[about] = {text, text};
    if (!is_known) untold_.insert(about);
  };
  // An SA takes FDR10 for QDR, and an older file takes any newer speed for the last that it knows.
  const bool is_capped = record.knows.fastest < Speed::xdr && port.speed >= record.knows.fastest;
  add("link", port.speed != Speed::unknown && !is_capped,
      to_text(LinkMode{port.width, port.speed}));
  add("place", port.peer.has_value(), port.peer ? brief_port(record, *port.peer, names) : "");
  if (port.peer) {
    const RecordedNode& far = record.owner(*port.peer);
    facts["place"].identity = fmt::format(
        "{} {}", to_text(far.is_switch() ? far.guid : record.at(*port.peer).guid), port.peer->port);
  }
  if (port.state != PortState{}) add("state", true, to_text(port.state));
  if (record.owner(address).is_switch()) return facts;
  add("port GUID", true, to_text(port.guid));
  add("partitions", port.pkeys.has_value(), port.pkeys ? keys_by_index(*port.pkeys) : "");
  return facts;
}

void History::compare(const std::string& port, const Facts& now,
                      std::vector<std::string>& changes) {
  const auto [known, is_new] = ports_.try_emplace(port);
  if (is_new)
    changes.push_back(port + " has come" +
                      (now.contains("place") ? ", at " + now.at("place").text : ""));
  for (const auto& [about, fact] : now) {
    const auto was = known->second.find(about);
    if (was != known->second.end() && was->second.identity != fact.identity)
      changes.push_back(
          fmt::format("{}: {} {}; now {}", port, about, was->second.text,
                      was->second.text == fact.text ? "another of that name" : fact.text));
    known->second[about] = fact;
  }
}

void History::add(const Inventory& record, const std::vector<Named>& nodes, const NameMap& names) {
  Step step{last_origin_.value_or(""), printable(record.origin), {}};
  std::set<std::string> present;
  for (const Named& named : nodes) {
    const RecordedNode& node = *record.node(named.node);
    for (const RecordedPort& port : node.ports) {
      const bool is_up =
          has_link(port) || (!record.has_cabling && port.number != 0 && port.lid != Lid{});
      if (!is_up || named.port.value_or(port.number) != port.number) continue;
      const std::string& name =
          *present.insert(lasting_name(node, port.number, nodes.size() == 1)).first;
      compare(name, facts_of(record, {node.guid, port.number}, names), step.changes);
    }
  }
  std::erase_if(ports_, [&](const auto& port) {
    if (!present.contains(port.first)) step.changes.push_back(port.first + " has no link any more");
    return !present.contains(port.first);
  });
  if (last_origin_ && !step.changes.empty()) steps_.push_back(step);
  last_origin_ = step.after;
}

}  // namespace ibconform
