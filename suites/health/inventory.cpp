// The live fabric against --inventory: one check for each class of change.
#include <fmt/core.h>

#include "harness/runner/check.h"

namespace ibconform {
namespace {

Finding finding_of(const Change& change) {
  const ChangeItem& first = change.items.front();
  Finding finding{.symptom = to_text(change.kind),
                  .object = change.summary,
                  .expected = fmt::format("{}: {}", first.field, first.before),
                  .actual = fmt::format("{}: {}", first.field, first.after),
                  .advisory = change.standing == Standing::minor};
  std::ranges::replace(finding.symptom, '_', ' ');
  for (const ChangeItem& item : std::span(change.items).subspan(1)) {
    finding.affected.push_back(item.object + " " + item.field + ": was " + item.before + ", now " +
                               item.after);
  }
  return finding;
}

void expect_unchanged(ChangeClass category) {
  const Diff& diff = diff_from_inventory();
  if (diff.not_compared.contains(category)) skip(diff.not_compared.at(category));
  held();
  for (const Change& change : diff.changes) {
    if (class_of(change.kind) == category && change.standing != Standing::accepted) {
      report(finding_of(change));
    }
  }
}

CHECK(Recorded, Nodes, .id = "inventory.nodes",
      .statement = "No node is missing, new or replaced") {
  expect_unchanged(ChangeClass::nodes);
}

CHECK(Recorded, Cabling, .id = "inventory.cabling",
      .statement = "Every cable is where it was, and none is new") {
  expect_unchanged(ChangeClass::cabling);
}

CHECK(Recorded, Links, .id = "inventory.links",
      .statement = "Every link has the width, speed and state that it had") {
  expect_unchanged(ChangeClass::links);
}

CHECK(Recorded, Addresses, .id = "inventory.addresses",
      .statement = "LIDs, LMC and the subnet prefix are as recorded") {
  expect_unchanged(ChangeClass::addresses);
}

CHECK(Recorded, Names, .id = "inventory.names", .statement = "Node descriptions are as recorded") {
  expect_unchanged(ChangeClass::names);
}

CHECK(Recorded, Partitions, .id = "inventory.partitions",
      .statement = "Every port holds the P_Keys that it did, at the same indexes") {
  expect_unchanged(ChangeClass::partitions);
}

CHECK(Recorded, Groups, .id = "inventory.groups",
      .statement = "Broadcast and configured groups are there, with the parameters recorded") {
  expect_unchanged(ChangeClass::groups);
}

CHECK(Recorded, Paths, .id = "inventory.paths",
      .statement = "Paths from this port have the parameters recorded") {
  expect_unchanged(ChangeClass::paths);
}

CHECK(Recorded, Qos, .id = "inventory.qos",
      .statement = "The SL-to-VL and arbitration tables of a sample of ports are as recorded") {
  expect_unchanged(ChangeClass::qos);
}

CHECK(Recorded, Sm, .id = "inventory.sm",
      .statement = "The same SMs run at the same priorities, and the same one is master") {
  expect_unchanged(ChangeClass::sm);
}

CHECK(Recorded, Sa, .id = "inventory.sa",
      .statement = "The SA advertises the capabilities that it did") {
  expect_unchanged(ChangeClass::sa);
}

CHECK(Recorded, Settings, .id = "inventory.settings",
      .statement = "The settings and capabilities of nodes, switches and ports are as recorded") {
  expect_unchanged(ChangeClass::settings);
}

}  // namespace

}  // namespace ibconform
