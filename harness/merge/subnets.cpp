#include "harness/merge/subnets.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/results/catalogue.h"

namespace ibconform {
namespace {

const DeclaredCheck subnet_check({.id = "hosts.subnet",
                                  .scope = Scope::fleet,
                                  .statement = "All hosts are on the same subnets"});

using Masters = std::set<std::string>;

std::string masters_text(const Masters& masters) {
  return fmt::format("the master {}", fmt::join(masters, " and "));
}

}  // namespace

struct Subnets::Census {
  explicit Census(const std::vector<Port>& ports) {
    for (const Port& port : ports) {
      masters_of[port.host].insert(port.master);
      holders[{port.master, port.lid}].insert(port.host);
    }
    std::map<Masters, size_t> hosts;
    for (const auto& [host, masters] : masters_of) ++hosts[masters];
    usual = std::ranges::max_element(hosts, {}, [](const auto& own) { return own.second; })->first;
    find_those_apart(ports);
  }

  // A LID keeps its port through a handover, so one that has two shows two subnets.
  void find_those_apart(const std::vector<Port>& ports) {
    using Holders = std::map<std::string, std::set<std::string>>;
    Holders hosts;
    Holders masters;
    for (const Port& port : ports) {
      if (!usual.contains(port.master)) continue;
      prefixes.insert(port.prefix);
      hosts[port.lid].insert(port.host);
      masters[port.sm_lid].insert(port.master);
    }
    const auto is_taken = [](const Holders& by, const std::string& lid, const std::string& own) {
      return by.contains(lid) && !by.at(lid).contains(own);
    };
    for (const Port& port : ports) {
      if (is_taken(hosts, port.lid, port.host) || is_taken(masters, port.sm_lid, port.master)) {
        apart.insert(port.master);
      }
    }
  }

  std::map<std::string, Masters> masters_of;                                     // By host.
  std::map<std::pair<std::string, std::string>, std::set<std::string>> holders;  // Master and LID.
  Masters usual;                   // Those of the most hosts.
  std::set<std::string> prefixes;  // Under those.
  Masters apart;                   // The others that give out the same LIDs.
};

void Subnets::add(uint32_t source, const std::string& host, const View& port) {
  if (!port.contains(master_aspect)) return;
  ports_.push_back({source, host, port.at(master_aspect), seen_in(port, prefix_aspect),
                    seen_in(port, lid_aspect), seen_in(port, sm_lid_aspect)});
}

CaseResult Subnets::case_of(const Port& port, const Census& census) {
  CaseResult result{.check = subnet_check, .verdict = Verdict::pass};
  const Masters& own = census.masters_of.at(port.host);
  const auto find = [&](Verdict verdict, const std::string& symptom) {
    result.verdict = verdict;
    result.findings = {{.symptom = symptom,
                        .expected = masters_text(census.usual),
                        .actual = masters_text(own),
                        .advisory = verdict == Verdict::warning}};
  };
  const bool shares_one = std::ranges::any_of(
      own, [&](const std::string& each) { return census.usual.contains(each); });
  if (own == census.usual) {
    // Virtual ports may share one.
    if (census.holders.at({port.master, port.lid}).size() == 1) return result;
    find(Verdict::warning, "the same LID as another host");
    result.findings[0].actual = "LID " + port.lid;
    result.findings[0].expected = "LIDs of their own";
  } else if (shares_one || !census.prefixes.contains(port.prefix)) {
    // A host may have a rail of its own, and subnets with different prefixes may have a router.
    find(Verdict::warning, "on other subnets than most hosts");
  } else if (census.apart.contains(port.master)) {
    find(Verdict::fail, "on another subnet, which has the same prefix and the same LIDs");
  } else {
    result.verdict = Verdict::error;
    result.reason = fmt::format("it has {}, where others have {}: another subnet, or a handover",
                                masters_text(own), masters_text(census.usual));
  }
  return result;
}

std::vector<std::pair<uint32_t, CaseResult>> Subnets::judge() const {
  if (ports_.empty()) return {};
  const Census census(ports_);
  std::vector<std::pair<uint32_t, CaseResult>> cases;
  for (const Port& port : ports_) cases.emplace_back(port.source, case_of(port, census));
  return cases;
}

}  // namespace ibconform
