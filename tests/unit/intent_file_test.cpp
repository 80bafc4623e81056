#include <gtest/gtest.h>

#include "harness/intent/intent.h"

namespace ibconform::intent::intent_file_test {

std::string refusal_of(const std::string& rules) {
  try {
    parse_intent({"site.toml", "version = 1\n" + rules});
  } catch (const UsageError& error) {
    return error.what();
  }
  return "none";
}

std::string times(size_t count, const std::string& text) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST(IntentFile, EachPartIsRead) {
  const Intent read = parse_intent({"site.toml", R"(version = 1
      groups.Red = "gpu[1,3], vis*"
      reach = [{from = ["red", 0x10], to = "oss1", ipoib = true, pkey_index = 2, sl = 1}]
      hosts = [{of = "red", adapters = 8, link = "4X ndr"}]
      routing.min_bandwidth = 1)"});
  ASSERT_EQ(read.groups.at("red").size(), 2U);
  EXPECT_EQ(read.groups.at("red")[0].text, "gpu[1,3]");
  const ReachRule& reach = read.reach.at(0);
  EXPECT_EQ(to_text(reach.from), "red,0x0000000000000010");
  EXPECT_EQ(std::tuple(reach.line, reach.ipoib, *reach.pkey_index, *reach.sl),
            std::tuple(3U, true, 2U, 1U));
  EXPECT_EQ(link_text(*read.hosts.at(0).link), "4xNDR");
  EXPECT_EQ(read.routing->min_bandwidth, 1);
}

TEST(IntentFile, BadInputGetsItsLineAndTheNearestRightName) {
  for (const auto& [rules, refusal] : std::vector<std::pair<std::string, std::string>>{
           {"[[raech]]", "2: unknown key \"raech\"; did you mean \"reach\"?"},
           {"[[reach]]\nfrom = 'a'\npkey = 0",
            "4: unknown key \"pkey\"; did you mean \"pkey_index\"?"},
           {"groups.\u00e9quipe = 'a'", "2: not TOML"},
           {"[reach]", "2: write `[[reach]]`"},
           {"[[sm]]", "2: write `[sm]`"},
           {"[[reach]]\nto = 'a'", "2: this needs `from`"},
           {"[[reach]]\nfrom = []", "3: an empty list"},
           {"[[reach]]\nfrom = ' '", "3: an empty text"},
           {"[[reach]]\nfrom = 'a'\nsl = 16", "4: `sl` must be a whole number from 0 to 15"},
           {"[[reach]]\nfrom = 'a'\nipoib = 'no'", "4: `ipoib` must be true or false"},
           {"[[hosts]]\nof = 'a[3-1]'", "3: host list a[3-1]"},
           {"[[hosts]]\nof = 'a'\nlink = 'NDR'", "4: `link` must be a width and a speed"},
           {"[[apart]]\ngroups = ['a']", "3: `groups` must list two sets"},
           {"[routing]\nmin_bandwidth = 60", "3: `min_bandwidth` must be a share"},
           {"[routing]\nmin_bandwidth = nan", "3: `min_bandwidth` must be a share"},
           {"[groups]\na = 'b'\nb = 'a'", "4: group \"a\" contains itself"},
           {"[groups]\na = gpu1", "3: not TOML"},
           {"[groups]\na = 'h[1-1001]x[1-1000]'", "3: host list"},
           {"a = " + times(100, "["), "2: not TOML"},
           {"a = ['''\n''', {" + times(100'000, "'a'.") + "b = 1}]",
            "3: more than the limit of 16 dots"},
           {"a = [" + times(1'000'000, "1,"), "2: more than the limit of 1000000 values"}}) {
    EXPECT_EQ(refusal_of(rules).substr(0, refusal.size() + 10), "site.toml:" + refusal);
  }
  EXPECT_THROW(parse_intent({"site.toml", ""}), UsageError);
  EXPECT_THROW(parse_intent({"site.toml", "version = 2"}), UsageError);
}

TEST(IntentFile, AGroupsNameMayHaveAccentsBetweenQuotes) {
  EXPECT_EQ(refusal_of("groups.'\u00e9quipe' = 'a'"), "none");
}

TEST(IntentFile, DotsInTextAndCommentsAreFree) {
  EXPECT_EQ(refusal_of("groups.ufm = [" + times(20, "\"a\\\".b\", 'c.d', ") + "'ufm'] # " +
                       times(20, ".")),
            "none");
}

}  // namespace ibconform::intent::intent_file_test
