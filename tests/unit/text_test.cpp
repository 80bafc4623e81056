#include "harness/base/text.h"

#include <gtest/gtest.h>

#include "harness/base/files.h"

namespace ibconform::text_test {

TEST(Printable, KeepsTextAndEscapesTheRest) {
  EXPECT_EQ(printable("n\xc3\xb8"
                      "de <1>"),
            "n\xc3\xb8"
            "de <1>");
  EXPECT_EQ(printable("\x1b[2J\n"), "\\x1b[2J\\x0a");
  EXPECT_EQ(printable("a\xff\xc3"), "a\\xff\\xc3");
  EXPECT_EQ(printable("\xc2\x9b\xed\xa0\x80"), "\\xc2\\x9b\\xed\\xa0\\x80");
  EXPECT_EQ(printable(std::string(1, '\0')), "\\x00");
}

TEST(ParseNumber, TakesOnlyAWholeNumber) {
  EXPECT_EQ(parse_number("0XfF"), 255U);
  EXPECT_EQ(parse_number("010"), 10U);
  for (const char* bad : {"", "0x", "-1", "1 2", "0x10000000000000000"}) {
    EXPECT_FALSE(parse_number(bad)) << bad;
  }
}

TEST(TextFile, NumbersLinesAcrossEveryLineEnding) {
  const TextFile file{"f", " a \r\n\r\n# note\nb\rc"};
  const auto lines = file.lines();
  ASSERT_EQ(lines.size(), 3U);
  EXPECT_EQ(lines[0].text, "a");
  EXPECT_EQ(lines[1].number, 4U);
  EXPECT_EQ(lines[2].text, "c");
}

}  // namespace ibconform::text_test
