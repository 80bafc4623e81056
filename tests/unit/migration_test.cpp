#include "harness/results/migration.h"

#include <gtest/gtest.h>

namespace ibconform::migration_test {

const NamedPort leaf{"leaf1", Guid{0xb00}, {}, Lid{9}};

Finding migrated(const Finding& stored, Scope scope = Scope::sa) {
  Results results{.cases = {{.check = {.scope = scope}, .findings = {stored}}}};
  migrate({}, results);
  return results.cases[0].findings[0];
}

TEST(Migration, APartitionIsTheSameWithOrWithoutItsMembershipBit) {
  EXPECT_EQ(migrated({.object = "partition 0x8230"}).object, Subject::partition(PKey{0x230}));
  EXPECT_EQ(migrated({.object = "partition 0xffff"}).object.text(), "partition 0x7fff");
  EXPECT_EQ(migrated({.object = "partition 0x9230"}).object.text(), "partition 0x1230");
}

TEST(Migration, TheNumberOfASwitchPortLeavesTheWordsAroundIt) {
  const Subject now = Subject(leaf).at_port(11);
  EXPECT_EQ(migrated({.object = Subject("to port 11 of ") + leaf}).object, "to " + now);
  EXPECT_EQ(migrated({.object = Subject(leaf) + " port 11, again"}).object, now + ", again");
}

TEST(Migration, AStepLeavesTheObject) {
  for (const char* step : {"step 12 (cut leaf1:11): ", "before the first step: "}) {
    const Finding found = migrated({.object = Subject(step) + leaf});
    EXPECT_EQ(found.object, Subject(leaf));
    EXPECT_EQ(found.place(), Subject(step) + leaf);
  }
  EXPECT_FALSE(migrated({.object = "step 3 of the ramp"}).step);
}

TEST(Migration, RequestsChangesSkipsAndNotesGetTheirParts) {
  EXPECT_EQ(migrated({.request = "Set(MCMemberRecord) MLID=1"}).request.record, "MCMemberRecord");
  EXPECT_EQ(migrated({.request = "SMPs to the port"}).request.record, "");
  const Finding change =
      migrated({.object = "Missing switch x", .expected = "node: switch"}, Scope::changes);
  EXPECT_EQ(change.nuance, Nuance::whole_switch);
  EXPECT_EQ(change.field, "node");

  Results results{.cases = {{.reason = "needs the SA key (--smkey-file)"},
                            {.reason = "needs a switch that this port can see"},
                            {.reason = "needs a port with LMC above 0"}}};
  migrate({"Not checked: the paths in these partitions: 0x0010.", "The SA answered BUSY."},
          results);
  EXPECT_EQ(results.cases[0].lack, Lack::key);
  EXPECT_EQ(results.cases[1].lack, Lack::sight);
  EXPECT_EQ(results.cases[2].lack, Lack::subject);
  EXPECT_TRUE(results.notes[0].is_a_gap() && !results.notes[1].is_a_gap());
}

}  // namespace ibconform::migration_test
