#include "harness/diagnosis/conditions.h"

#include <algorithm>
#include <array>

#include "harness/diagnosis/advice.h"

namespace ibconform {
namespace {

using Globs = std::vector<const char*>;

Globs operator+(Globs first, const Globs& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Globs of_missing_paths() {
  return {"*: NO_RECORDS *PathRecord)*",       "*: no records: *PathRecord)*",
          "*: records missing: *PathRecord)*", "*path.*no path*",
          "classport.features: *: multipath*", "fabric.partitions.paths: *",
          "inventory.paths: path missing: *"};
}

Globs of_other_partitions() {
  return {"inventory.partitions: *",
          "inventory.groups: group missing: *",
          "inventory.groups: group added: *",
          "inventory.paths: *",
          "fabric.ipoib.group: *",
          "fabric.partitions.*_member: *"};
}

Globs of_other_cabling() { return {"inventory.routing: *", "route.balance: *"}; }

// The checks take what they expect from the tables of nodes, ports and links.
Globs of_broken_tables() {
  return {"*: *: *: Get*(*", "*: the SA's * tables *", "*: the SA's tables *", "run.forgiven: *"};
}

std::vector<Condition> make_conditions() {
  const Globs no_free_mlid = {"*: NO_RESOURCES *(MCMemberRecord)*", "report.*: NO_RECORDS *"};
  const Globs changes = {"inventory.*"};
  return {
      {"run.complete: *", {"*: no answer *", "*: required, but skipped: the run ended *"}},
      {"rehearse.configuration: *",
       of_other_partitions() + of_other_cabling() +
           Globs{"inventory.nodes: *limited member*", "inventory.groups: *", "inventory.qos: *",
                 "inventory.settings: *", "inventory.addresses: *"}},
      {"watch.nodes: *", {"watch.*: gone with a port *"}},
      {"watch.pkeys: *",
       {"watch.groups: did not come back: *", "watch.memberships: members did not join again: *"}},
      {"watch.outages: the SA did not come back: *", {"watch.*"}},
      {"fabric.master.single: *",
       {"sminfo.*", "inventory.sm: *", "fabric.master.[!s]*", "port.subnet: MasterSMLID*"}},
      {"fabric.guids: *GUID: *", of_broken_tables() + changes},
      {"fabric.lids: *LID: *", of_broken_tables() + changes},
      {"fabric.capacity.mlids: every *", no_free_mlid},
      {.root = "*: NO_RESOURCES *: Set(MCMemberRecord)*",
       .follows = no_free_mlid + Globs{"fabric.capacity.mlids: *"},
       .sentence = "The SA has no multicast LID left, and refuses new groups with NO_RESOURCES",
       .culprit = "the multicast LIDs",
       .remedy = advice_for("fabric.capacity.mlids").remedy,
       .check = "fabric.capacity.mlids"},
      {.root = "*: REQ_INVALID * instead of OK: *: Set(MCMemberRecord)*",
       .follows = {"*: REQ_INVALID *(MCMemberRecord)*", "*: REQ_INVALID *(ServiceRecord)*",
                   "service.*: NO_RECORDS *", "service.*: no records: *", "fabric.ipoib.group: *",
                   "inventory.groups: group missing: *"},
       .also = "*: REQ_INVALID * instead of OK: *: Set(ServiceRecord)*",
       .sentence = "The SA refuses this port's joins and services as if it were not in its own "
                   "partition, which OpenSM does under allow_both_pkeys to a port that holds only "
                   "the full key",
       .culprit = "allow_both_pkeys",
       .remedy = hold_both_keys,
       .check = "fabric.ipoib.group"},
      {"fabric.capacity.guids: every *", {"guidinfo.alias.*"}},
      {"fabric.capacity.pkeys: every *", {"inventory.partitions: *"}},
      {"fabric.capacity.enforcement: every *",
       {"fabric.partitions.enforcement: a switch port drops *"}},
      {"fabric.capacity.lids: every *",
       {"route.*", "switch.fields: LinearFDBTop*", "fabric.ports.active: *"}},
      {"fabric.qos.lanes: an SL *",
       of_missing_paths() +
           Globs{"inventory.qos: *", "inventory.groups: group changed: *", "inventory.paths: *"}},
      {"fabric.qos.weights: a VL *", {"inventory.qos: *"}},
      {"inventory.nodes: node missing: *limited member*",
       of_other_partitions() + Globs{"inventory.cabling: cable missing: *", "inventory.sm: *",
                                     "guidinfo.alias.*: no answer *"}},
      {"inventory.nodes: node missing: *",
       of_other_cabling() + Globs{"fabric.partitions.*_member: *"}},
      {"inventory.cabling: cable m*", of_other_cabling()},
      {"inventory.partitions: pkey membership: *", of_other_partitions()},
      {"inventory.groups: group missing: *", {"fabric.ipoib.group: *"}},
      {"inventory.groups: group changed: *",
       {"fabric.ipoib.[!j]*", "inventory.paths: path changed: *"}},
      {.root = "fabric.ipoib.joinable: *",
       .follows = {"mcast.join.broadcast: REQ_INVALID *"},
       .explains_failures = true},
      {"route.hosts: *forward*",
       of_missing_paths() + of_other_cabling() +
           Globs{"route.switches: *", "path.routed: *", "path.reversible.*"}},
      {"inventory.routing: routing worse: *", {"route.balance: *"}},
  };
}

}  // namespace

std::span<const Condition> known_conditions() {
  static const std::vector<Condition> all = make_conditions();
  return all;
}

bool is_foundation(std::string_view record) {
  constexpr std::array foundations = {"NodeRecord",      "PortInfoRecord",   "LinkRecord",
                                      "PKeyTableRecord", "SwitchInfoRecord", "LFTRecord"};
  return std::ranges::count(foundations, record) > 0;
}

std::vector<const char*> findings_that_rest_on(std::string_view record) {
  if (is_foundation(record))
    return of_broken_tables() + Globs{"*: *: *: Set(*", "inventory.*", "fabric.*", "route.*"};
  if (record == "PathRecord") {
    return {"*(MultiPathRecord)*", "node.complete: *",           "classport.features: *",
            "inventory.paths: *",  "fabric.partitions.paths: *", "run.forgiven: *"};
  }
  if (record == "MCMemberRecord") {
    return {"mcast.*",        "mft.*",
            "report.*",       "inventory.groups: *",
            "fabric.ipoib.*", "classport.features: *",
            "run.forgiven: *"};
  }
  if (record.starts_with("InformInfo")) return {"inform.*", "report.*"};
  return {"run.forgiven: *"};
}

}  // namespace ibconform
