#include "harness/diagnosis/conditions.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "harness/diagnosis/advice.h"

namespace ibconform {
namespace {

Patterns operator+(Patterns first, const Patterns& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Patterns any_of_checks(std::initializer_list<const char*> checks) {
  Patterns all;
  for (const char* each : checks) all.push_back({each});
  return all;
}

Patterns of_missing_paths() {
  return {{"*", "NO_RECORDS *", "*PathRecord"},    {"*", "no records", "*PathRecord"},
          {"*", "records missing", "*PathRecord"}, {"*path.*", "*no path*"},
          {"classport.features/multipath"},        {"fabric.partitions.paths"},
          {"inventory.paths", "path missing"}};
}

Patterns of_other_partitions() {
  return any_of_checks({"inventory.partitions", "inventory.paths", "fabric.ipoib.group",
                        "fabric.partitions.*_member"}) +
         Patterns{{"inventory.groups", "group missing"}, {"inventory.groups", "group added"}};
}

Patterns of_other_cabling() { return any_of_checks({"inventory.routing", "route.balance"}); }

// The checks take what they expect from the tables of nodes, ports and links.
Patterns of_broken_tables() {
  return {{.methods = "Get*"}, {.lack = Lack::tables}, {"run.forgiven"}};
}

std::vector<Condition> make_conditions() {
  const Patterns no_free_mlid = {{"*", "NO_RESOURCES *", "MCMemberRecord"},
                                 {"report.*", "NO_RECORDS *"}};
  const Patterns changes = {{"inventory.*"}};
  const Pattern lost_sight{.checks = "inventory.nodes", .nuance = Nuance::lost_sight};
  const Pattern group_missing{"inventory.groups", "group missing"};
  const Pattern group_changed{"inventory.groups", "group changed"};
  const Pattern node_missing{"inventory.nodes", "node missing"};
  return {
      {{"run.complete"}, {{"*", "no answer *"}, {.lack = Lack::answer}, {.lack = Lack::time}}},
      {{"rehearse.configuration"},
       of_other_partitions() + of_other_cabling() + Patterns{lost_sight} +
           any_of_checks(
               {"inventory.groups", "inventory.qos", "inventory.settings", "inventory.addresses"})},
      {{"watch.nodes"}, {{"watch.*", "gone with a port *"}}},
      {{"watch.pkeys"},
       {{"watch.groups", "did not come back"},
        {"watch.memberships", "members did not join again"}}},
      {{"watch.outages", "the SA did not come back"}, {{"watch.*"}}},
      {{"fabric.master.single"},
       {{"sminfo.*"}, {"inventory.sm"}, {"fabric.master.[!s]*"}, {"port.subnet", "MasterSMLID*"}}},
      {{"fabric.guids", "*GUID"}, of_broken_tables() + changes},
      {{"fabric.lids", "*LID"}, of_broken_tables() + changes},
      {{"fabric.capacity.mlids", "every *"}, no_free_mlid},
      {.root = {"*", "NO_RESOURCES *", "MCMemberRecord", "Set"},
       .follows = no_free_mlid + any_of_checks({"fabric.capacity.mlids"}),
       .sentence = "The SA has no multicast LID left, and refuses new groups with NO_RESOURCES",
       .culprit = "the multicast LIDs",
       .remedy = advice_for("fabric.capacity.mlids").remedy,
       .check = "fabric.capacity.mlids"},
      {.root = {"*", "REQ_INVALID * instead of OK", "MCMemberRecord", "Set"},
       .follows = {{"*", "REQ_INVALID *", "MCMemberRecord"},
                   {"*", "REQ_INVALID *", "ServiceRecord"},
                   {"service.*", "NO_RECORDS *"},
                   {"service.*", "no records"},
                   {"fabric.ipoib.group"},
                   group_missing},
       .also = {"*", "REQ_INVALID * instead of OK", "ServiceRecord", "Set"},
       .sentence = "The SA refuses this port's joins and services as if it were not in its own "
                   "partition, which OpenSM does under allow_both_pkeys to a port that holds only "
                   "the full key",
       .culprit = "allow_both_pkeys",
       .remedy = hold_both_keys,
       .check = "fabric.ipoib.group"},
      {{"fabric.capacity.guids", "every *"}, {{"guidinfo.alias.*"}}},
      {{"fabric.capacity.pkeys", "every *"}, {{"inventory.partitions"}}},
      {{"fabric.capacity.enforcement", "every *"},
       {{"fabric.partitions.enforcement", "a switch port drops *"}}},
      {{"fabric.capacity.lids", "every *"},
       {{"route.*"}, {"switch.fields", "LinearFDBTop*"}, {"fabric.ports.active"}}},
      {{"fabric.qos.lanes", "an SL *"},
       of_missing_paths() + Patterns{{"inventory.qos"}, group_changed, {"inventory.paths"}}},
      {{"fabric.qos.weights", "a VL *"}, {{"inventory.qos"}}},
      {lost_sight,
       of_other_partitions() + Patterns{{"inventory.cabling", "cable missing"},
                                        {"inventory.sm"},
                                        {.checks = "guidinfo.alias.*", .lack = Lack::answer}}},
      {node_missing, of_other_cabling() + any_of_checks({"fabric.partitions.*_member"})},
      {{"inventory.cabling", "cable m*"}, of_other_cabling()},
      {{"inventory.partitions", "pkey membership"}, of_other_partitions()},
      {group_missing, {{"fabric.ipoib.group"}}},
      {group_changed, {{"fabric.ipoib.[!j]*"}, {"inventory.paths", "path changed"}}},
      {.root = {"fabric.ipoib.joinable"},
       .follows = {{"mcast.join.broadcast", "REQ_INVALID *"}},
       .explains_failures = true},
      {{"route.hosts", "*forward*"},
       of_missing_paths() + of_other_cabling() +
           any_of_checks({"route.switches", "path.routed", "path.reversible.*"})},
      {{"inventory.routing", "routing worse"}, {{"route.balance"}}},
  };
}

}  // namespace

bool Pattern::fits(const Clue& clue) const {
  const auto matches = [](const char* glob, const std::string& name) {
    return fnmatch(glob, name.c_str(), 0) == 0;
  };
  const auto [result, finding] = clue.seen;
  const Finding none;
  const Finding& found = finding ? *finding : none;
  return (matches(checks, clue.check()) || checks == result->name()) &&
         matches(symptoms, found.symptom) && matches(records, found.request.record) &&
         matches(methods, found.request.method) && nuance.value_or(found.nuance) == found.nuance &&
         lack.value_or(result->lack) == result->lack;
}

std::span<const Condition> known_conditions() {
  static const std::vector<Condition> all = make_conditions();
  return all;
}

bool is_foundation(std::string_view record) {
  constexpr std::array foundations = {"NodeRecord",      "PortInfoRecord",   "LinkRecord",
                                      "PKeyTableRecord", "SwitchInfoRecord", "LFTRecord"};
  return std::ranges::count(foundations, record) > 0;
}

Patterns findings_that_rest_on(std::string_view record) {
  if (is_foundation(record))
    return of_broken_tables() +
           Patterns{{.methods = "Set"}, {"inventory.*"}, {"fabric.*"}, {"route.*"}};
  if (record == "PathRecord") {
    return Patterns{{.records = "MultiPathRecord"}} +
           any_of_checks({"node.complete", "classport.features", "inventory.paths",
                          "fabric.partitions.paths", "run.forgiven"});
  }
  if (record == "MCMemberRecord")
    return any_of_checks({"mcast.*", "mft.*", "report.*", "inventory.groups", "fabric.ipoib.*",
                          "classport.features", "run.forgiven"});
  if (record == "InformInfo" || record == "InformInfoRecord")
    return any_of_checks({"inform.*", "report.*"});
  return any_of_checks({"run.forgiven"});
}

bool names_links(std::string_view check) {
  constexpr std::array of_links = {"config.links", "fabric.links.parallel", "fabric.links.speed",
                                   "fabric.links.width", "inventory.links"};
  return std::ranges::count(of_links, check) > 0;
}

}  // namespace ibconform
