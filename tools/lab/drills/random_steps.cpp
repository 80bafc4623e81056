#include <fmt/core.h>

#include <map>
#include <random>

#include "tools/lab/drills/plan.h"

namespace ibconform::lab {
namespace {

// An event, and what undoes it. No two that are about the same thing are under way at once. That
// goes for all damage between switches, as few routing engines promise anything after two faults.
struct Mishap {
  std::string about;
  std::string event;
  std::string undoing;  // Empty if it is over at once.
};

std::vector<Mishap> mishaps_of_sms(const Cast& cast) {
  std::vector<Mishap> all{{"sm", "restart @master"}, {"sm", "restart @master cold"}};
  if (cast.sms()[0].port != 0) all.push_back({"sm", "flap @master"});
  if (cast.sms().size() > 1) {
    all.push_back({"sm", "kill @master", "start @master"});
    all.push_back({"sm", "stop @standby", "start @standby"});
    all.push_back({"sm", "hand-over @standby", "hand-over @master"});
  }
  return all;
}

std::vector<Mishap> mishaps_of(const Cast& cast, std::mt19937& random) {
  const auto any = [&](std::string_view role, size_t count) {
    return fmt::format("{}{}", role, 1 + random() % count);
  };
  std::vector<Mishap> all = mishaps_of_sms(cast);
  if (cast.trunk_count() > 0) {
    const std::string trunk = any("@trunk", cast.trunk_count());
    all.push_back({"switches", "cut " + trunk, "mend " + trunk});
    all.push_back({"switches", "flap " + trunk});
    all.push_back({"switches", "split", "join"});
  }
  if (cast.tier_count() > 0) {
    const std::string tier = any("@tier", cast.tier_count());
    all.push_back({"switches", "power-off " + tier, "power-on " + tier});
    all.push_back({"switches", "reboot " + tier});
  }
  if (!cast.hosts().empty()) {
    const std::string host = any("@host", std::min<size_t>(cast.hosts().size(), 4));
    all.push_back({host, "power-off " + host, "power-on " + host});
    all.push_back({host, "reboot " + host});
    all.push_back({host, "replace " + host, "replace " + host});
    all.push_back({"partitions", "add-partitions 3", "remove-partitions"});
  }
  if (cast.hosts().size() > 1)
    all.push_back({"cables", "swap @host1 @host2", "swap @host1 @host2"});
  return all;
}

}  // namespace

std::vector<Step> random_steps(const Cast& cast, size_t count, unsigned seed) {
  // Not through a distribution, whose numbers differ from one library to the next.
  std::mt19937 random(seed);
  std::map<std::string, std::string> undoings;
  std::vector<Step> steps;
  while (steps.size() < count) {
    const std::vector<Mishap> all = mishaps_of(cast, random);
    const Mishap& next = all[random() % all.size()];
    if (const auto under_way = undoings.extract(next.about)) {
      steps.push_back(parse_step(under_way.mapped()));
      continue;
    }
    steps.push_back(parse_step(next.event));
    if (!next.undoing.empty()) undoings[next.about] = next.undoing;
  }
  return steps;
}

}  // namespace ibconform::lab
