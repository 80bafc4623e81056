// The live fabric against --inventory: one check for each class of change.
#include "harness/runner/check.h"

namespace ibconform {
namespace {

void blame(const Change& change) {
  std::string symptom = to_text(change.kind);
  std::ranges::replace(symptom, '_', ' ');
  std::vector<Subject> others;
  for (const ChangeItem& item : std::span(change.items).subspan(1)) {
    others.push_back(item.object + " " + item.field + ": was " + item.before + ", now " +
                     item.after);
  }
  const ChangeItem& first = change.items.front();
  about(change.summary)
      .affecting(std::move(others))
      .advisory(change.standing == Standing::minor)
      .fail(symptom, words("{}: {}", first.field, first.before),
            words("{}: {}", first.field, first.after));
}

void expect_unchanged(ChangeClass category) {
  const Diff& diff = diff_from_inventory();
  if (diff.not_compared.contains(category)) skip(diff.not_compared.at(category));
  held();
  for (const Change& change : diff.changes) {
    if (class_of(change.kind) == category && change.standing != Standing::accepted) blame(change);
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
