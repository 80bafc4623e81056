#include "harness/fabric/subject.h"

#include <gtest/gtest.h>

#include <random>

#include "harness/results/migration.h"

namespace ibconform::subject_test {

Subject port_record(const std::string& name, Lid lid, const std::string& number) {
  return Subject(NamedPort{name, Guid{0xa1}, 1, lid}) + ", " + RecordKey{"LID", to_text(lid)} +
         " " + RecordKey{"PortNum", number};
}

TEST(Subject, IsShownAsReleasesHaveShownIt) {
  EXPECT_EQ(port_record("n1", Lid{7}, "1").text(),
            R"("n1" port 1 (0x00000000000000a1, LID 7), LID=7 PortNum=1)");
  EXPECT_EQ(Subject(NamedPort{.lid = Lid{7}}).text(), "LID 7");
}

TEST(Subject, KeepsItsIdentityUnderAnotherNameAndLid) {
  const std::string identity = port_record("n1", Lid{7}, "1").identity();
  EXPECT_EQ(port_record("renamed", Lid{9}, "1").identity(), identity);
  EXPECT_NE(port_record("n1", Lid{7}, "2").identity(), identity);
}

TEST(Subject, ANameThatLooksLikeAPortIsOnlyAName) {
  const Subject subject = NamedPort{R"(x" (0x00000000000000b2, LID 3))", Guid{0xa1}, 1, Lid{7}};
  EXPECT_EQ(subject.guids(), std::vector{Guid{0xa1}});
  EXPECT_EQ(subject.lids(), std::vector{Lid{7}});
}

TEST(Subject, StoredTextGivesThePartsBack) {
  for (const Subject& subject :
       {port_record(R"(a "quoted" name)", Lid{7}, "1"), Subject("from ") + NamedPort{.lid = Lid{3}},
        Subject("Missing switch ") + NamedPort{"s", Guid{5}} + ", with 2 nodes behind"}) {
    EXPECT_EQ(subject_in(subject.text()), subject) << subject.text();
  }
}

TEST(Subject, AnyStoredTextIsShownUnchanged) {
  const std::array pieces = {"\"", " ",  "LID ",  "7", "=", " port ", " (", "0x00000000000000a1",
                             ")",  ", ", "999999"};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (size_t count = random() % 12; count > 0; --count) text += pieces[random() % pieces.size()];
    ASSERT_EQ(subject_in(text).text(), text);
  }
}

}  // namespace ibconform::subject_test
