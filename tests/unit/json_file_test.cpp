#include "harness/base/json_file.h"

#include <gtest/gtest.h>

#include <functional>
#include <string>

namespace ibconform::json_file_test {

TextFile with_members(const std::string& members) {
  return {"f", R"({"format":"x","version":1,)" + members + "}"};
}

std::string repeated(const std::string& text, size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

std::string complaint(
    const std::string& members, const std::function<void(JsonValue)>& read = [](JsonValue) {}) {
  try {
    const TextFile stored = with_members(members);
    const JsonFile file(stored, "x", 1);
    read(file.root());
  } catch (const UsageError& error) {
    return error.what();
  }
  return "";
}

TEST(JsonFile, FindsValuesPastTextThatLooksLikeSyntax) {
  const TextFile stored = with_members(R"( "a" : [ "]\"}\\" , {"b":[[],{}]} , -2.5e1,true ] ,
                                      "\u0043":"\u00e9\n", "d":1, "d":18446744073709551615,"e":null)");
  const JsonFile file(stored, "x", 1);
  const std::vector<JsonValue> items = file.root()["a"].items();
  ASSERT_EQ(items.size(), 4U);
  EXPECT_EQ(items[0].text(), R"(]"}\)");
  EXPECT_TRUE(items[1]["b"].items()[1].members().empty());
  EXPECT_EQ(items[2].real(), -25);
  EXPECT_TRUE(items[3].boolean());
  EXPECT_EQ(file.root()["c"].text(), "\xc3\xa9\n");
  EXPECT_EQ(file.root()["d"].number(), UINT64_MAX);
  EXPECT_FALSE(file.root().find("e"));
}

TEST(JsonFile, NamesThePlaceOfAWrongValue) {
  const auto read = [](JsonValue root) { root["a"].items()[1]["n"].number(9); };
  EXPECT_EQ(complaint(R"("a":[{},{"m":[1],"n":1.5,"o":2},3])", read),
            "f:1: at .a[1].n: found 1.5, expected a whole number from 0 to 9");
  EXPECT_TRUE(complaint("\n\"a\":1e999").starts_with("f:2: not valid JSON"));
}

TEST(JsonFile, NamesTheLineOfAWrongOrMissingValue) {
  const auto read = [](JsonValue root) { root["a"]["n"].number(9); };
  EXPECT_EQ(complaint("\r\n\"a\":{\r\n\"n\":\r\n10\n}", read),
            "f:4: at .a.n: found 10, expected a whole number from 0 to 9");
  EXPECT_EQ(complaint("\n\"a\":{\"n\":\n\"t\\u0065n\"\n}", read),
            "f:3: at .a.n: found \"ten\", expected a whole number from 0 to 9");
  EXPECT_EQ(complaint("\n\n\"a\":{\n\"m\":1}", read), "f:3: at .a: \"n\" is missing");
}

TEST(JsonFile, RefusesWhatFollowsANul) {
  EXPECT_EQ(complaint(std::string("\n\"a\":1}") + '\0'), "f:2: not valid JSON: a NUL byte");
}

TEST(JsonFile, TakesNoRunOfBlanksForALongValue) {
  const auto read = [](JsonValue root) { root["a"].number(7); };
  EXPECT_EQ(complaint(R"("a":)" + std::string(9 * mebibyte, ' ') + "7", read), "");
}

TEST(JsonFile, RefusesEachKindOfBloat) {
  EXPECT_TRUE(complaint(R"("a":")" + std::string(5 * mebibyte, 'x') + '"').ends_with("4 MiB"));
  const std::string zeros = '[' + repeated("0,", 1'000'000) + "0],";
  EXPECT_TRUE(complaint(R"("a":[)" + repeated(zeros, 16) + "0]").ends_with("16000000 values"));
  EXPECT_TRUE(complaint(R"("a":[)" + repeated("0,", 4'000'000) + "0]").ends_with("4000000 items"));
  EXPECT_TRUE(complaint(repeated(R"("":0,)", 200'000) + R"("":0)").ends_with("200000 members"));
}

}  // namespace ibconform::json_file_test
