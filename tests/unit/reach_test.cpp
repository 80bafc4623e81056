// The reach model against a look at every pair.
#include <gtest/gtest.h>

#include <random>

#include "harness/inventory/reach/audience.h"
#include "harness/inventory/reach/reach_change.h"

namespace ibconform::reach_test {

using Pairs = std::set<std::pair<std::string, std::string>>;

Memberships drawn_keys(std::mt19937& random) {
  std::vector<PKey> keys;
  for (size_t count = random() % 4; count > 0; --count)
    keys.push_back(static_cast<PKey>((1 + random() % 4) | (random() % 2 == 0 ? 0x8000 : 0)));
  return memberships_in(keys);
}

bool talk(const Memberships& ones, const Memberships& others) {
  return std::ranges::find_first_of(ones, others, can_talk) != ones.end();
}

Inventory hosts_named(const std::vector<std::string>& names) {
  Inventory fabric;
  for (const std::string& name : names)
    fabric.nodes.push_back({.guid = Guid{fabric.nodes.size() + 1}, .description = name});
  return fabric;
}

TEST(Audience, HearsAsEachPairDoes) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<Memberships> members(round % 10 == 0 ? 150 : 1 + random() % 5);
    Audience audience(members.size());
    for (size_t at = 0; at < members.size(); ++at)
      audience.add(at, members[at] = drawn_keys(random));
    const Memberships keys = drawn_keys(random);
    const size_t own = random() % members.size();
    std::vector<size_t> reached;
    for (size_t at = 0; at < members.size(); ++at) {
      if (talk(keys, members[at])) reached.push_back(at);
    }
    EXPECT_EQ(audience.reached_by(keys).list(), reached);
    EXPECT_EQ(audience.all_hear(keys, std::nullopt), reached.size() == members.size());
    std::erase(reached, own);
    EXPECT_EQ(audience.all_hear(keys, own), reached.size() == members.size() - 1);
  }
}

TEST(ReachChanges, TellEveryPairThatChangedAndClaimNoOther) {
  const Inventory fabric = hosts_named({"h1", "h2", "h3", "h4", "h5", "h6"});
  const HostIndex index(fabric);
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::vector<HostKeys> hosts;
    for (const RecordedHost& host : index.all()) {
      hosts.push_back({&host, drawn_keys(random), drawn_keys(random)});
      if (random() % 2 == 0) hosts.back().after = hosts.back().before;
    }
    std::array<Pairs, 2> changed;  // The losses, and the gains.
    for (const HostKeys& one : hosts) {
      for (const HostKeys& other : hosts) {
        const bool now = talk(one.after, other.after);
        if (one.host < other.host && now != talk(one.before, other.before))
          changed.at(now).emplace(one.host->name, other.host->name);
      }
    }
    std::array<Pairs, 2> untold = changed;
    for (const ReachChange& change : reach_changes(index, hosts, {})) {
      size_t true_pairs = 0;
      for (const std::string& from : change.from) {
        for (const std::string& to : change.to.empty() ? change.from : change.to) {
          const bool is_true = changed.at(change.is_gain).contains(std::minmax(from, to));
          EXPECT_TRUE(is_true || from == to || !change.is_every_pair) << change.sentence;
          true_pairs += is_true;
          untold.at(change.is_gain).erase(std::minmax(from, to));
        }
      }
      EXPECT_GT(true_pairs, 0U) << change.sentence;
    }
    EXPECT_TRUE(untold[0].empty() && untold[1].empty()) << round;
  }
}

TEST(HostsInBrief, UsesAGlobOnlyIfNoOtherHostFitsIt) {
  std::vector<std::string> names{"a07-p1-c01"};
  for (int rack = 1; rack <= 5; ++rack)
    names.push_back("b06-p1-dgx-0" + std::to_string(rack) + "-c01");
  const Inventory fabric = hosts_named(names);
  const HostIndex index(fabric);
  EXPECT_EQ(hosts_in_brief(index, index.find("b*").hosts), "5 hosts b06-*");
  EXPECT_EQ(hosts_in_brief(index, index.find("b06-p1-dgx-0[1-4]-c01").hosts).find('*'),
            std::string::npos);
  EXPECT_EQ(hosts_in_brief(index, index.find("a*").hosts), "a07-p1-c01");
}

}  // namespace ibconform::reach_test
