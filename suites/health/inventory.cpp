// The live fabric against --inventory: one check for each class of change.
#include "harness/findings/change_findings.h"
#include "harness/runner/check.h"

namespace ibconform {
namespace {

void blame(const Change& change) { report(finding_of(change)); }

std::vector<Change> unaccepted_changes(ChangeClass category) {
  const Diff& diff = diff_from_inventory();
  if (diff.not_compared.contains(category)) skip(diff.not_compared.at(category));
  std::vector<Change> changes;
  for (const Change& change : diff.changes) {
    if (class_of(change.kind) == category && change.standing != Standing::accepted)
      changes.push_back(change);
  }
  return changes;
}

#define UNCHANGED(category, rule)                                                   \
  CHECK(Recorded, category, .id = "inventory." #category, .scope = Scope::changes,  \
        .needs = {Need::whole_record, Need::earlier_record}, .statement = (rule)) { \
    std::ranges::for_each(unaccepted_changes(ChangeClass::category), blame);        \
    held();                                                                         \
  }

UNCHANGED(nodes, "No node is missing, new or replaced")
UNCHANGED(cabling, "Every cable is where it was, and none is new")
UNCHANGED(links, "Every link has the width, speed and state that it had")
UNCHANGED(addresses, "LIDs, LMC and the subnet prefix are as recorded")
UNCHANGED(names, "Node descriptions are as recorded")
UNCHANGED(partitions, "Every port holds the P_Keys that it did, at the same indexes")
UNCHANGED(groups, "Broadcast and configured groups are as recorded, and hosts still have IPoIB")
UNCHANGED(paths, "Paths from this port have the parameters recorded")
UNCHANGED(qos, "The SL-to-VL and arbitration tables of a sample of ports are as recorded")
UNCHANGED(sm, "The same SMs run at the same priorities, and the same one is master")
UNCHANGED(sa, "The SA advertises the capabilities that it did")
UNCHANGED(settings, "The settings and capabilities of nodes, switches and ports are as recorded")
UNCHANGED(routing,
          "Routing has no new break or credit loop, and is not clearly worse than recorded")

}  // namespace
}  // namespace ibconform
