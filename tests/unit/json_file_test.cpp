#include "harness/base/json_file.h"

#include <gtest/gtest.h>

#include <functional>
#include <nlohmann/json.hpp>
#include <random>
#include <string>

namespace ibconform {
namespace {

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
    const JsonFile file(with_members(members), "x", 1);
    read(file.root());
  } catch (const UsageError& error) {
    return error.what();
  }
  return "";
}

TEST(JsonFile, FindsValuesPastTextThatLooksLikeSyntax) {
  const JsonFile file(with_members(R"( "a" : [ "]\"}\\" , {"b":[[],{}]} , -2.5e1,true ] ,
                                      "\u0043":"\u00e9\n", "d":1, "d":18446744073709551615,"e":null)"),
                      "x", 1);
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

TEST(JsonFile, KeepsObjectsOfOneDepthApart) {
  const JsonFile file(with_members(R"("a":{"n":1},"b":{"n":2})"), "x", 1);
  const JsonValue a = file.root()["a"];
  const JsonValue b = file.root()["b"];
  EXPECT_EQ(a["n"].number(), 1U);
  EXPECT_EQ(b["n"].number(), 2U);
  EXPECT_EQ(a["n"].number(), 1U);
}

TEST(JsonFile, NamesThePlaceOfAWrongValue) {
  const auto read = [](JsonValue root) { root["a"].items()[1]["n"].number(9); };
  EXPECT_EQ(complaint(R"("a":[{},{"m":[1],"n":1.5,"o":2},3])", read),
            "f: at .a[1].n: found 1.5, expected a whole number from 0 to 9");
  EXPECT_TRUE(complaint("\n\"a\":1e999").starts_with("f:2: not valid JSON"));
}

TEST(JsonFile, TakesWhatTheLibraryTakes) {
  constexpr std::string_view letters = "{}[],:\"\\ \n01-.eu\xc3\xa9";
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string members = R"("a":[10,-0.5e1,{"b":"x\u00e9\"","":[]},true,null,{}])";
    for (unsigned edits = 1 + random() % 2; edits > 0; --edits) {
      const size_t at = random() % members.size();
      const size_t removed = random() % 2;
      const size_t added = random() % 2;
      members.replace(at, removed, added, letters[random() % letters.size()]);
    }
    ASSERT_EQ(complaint(members).empty(), nlohmann::json::accept(with_members(members).content))
        << members;
  }
}

TEST(JsonFile, RefusesEachKindOfBloat) {
  EXPECT_TRUE(complaint(R"("a":")" + std::string(5 * mebibyte, 'x') + '"').ends_with("4 MiB"));
  const std::string zeros = repeated("0,", 1'000'000);
  EXPECT_TRUE(complaint(R"("a":[)" + repeated(zeros, 16) + "0]").ends_with("16000000 values"));
  const auto list = [](JsonValue root) { root["a"].items(); };
  EXPECT_TRUE(complaint(R"("a":[)" + repeated(zeros, 4) + "0]", list).ends_with("4000000 items"));
  EXPECT_TRUE(complaint(repeated(R"("":0,)", 200'000) + R"("":0)").ends_with("200000 members"));
}

}  // namespace
}  // namespace ibconform
