#include "tools/lab/drawing/recipes.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "tools/lab/drawing/blanks.h"
#include "tools/lab/drills/plan.h"

namespace ibconform::lab {
namespace {

constexpr EmbeddedFile recipe_files[] = {
#include "recipes.inc"
};

class Cook {
 public:
  explicit Cook(Dice dice) : dice_(dice) {}

  DrawnScenario cook(const Recipe& recipe, const std::string& name) && {
    read(recipe.name + ".recipe");
    drawn_.scenario.name = name;
    fill_in_hardware(blueprint().fabric);
    if (!steps_.empty()) drawn_.drill = Drill{.steps = std::move(steps_)};
    for (Blueprint& each : revised_) {
      if (!each.partitions.empty()) each.files["partitions.conf"] = each.partitions;
      drawn_.revisions.push_back(std::move(each.files));
    }
    return std::move(drawn_);
  }

 private:
  Blueprint& blueprint() { return drawn_.scenario.blueprint; }

  void read(const std::string& name) {
    const auto follow_line = [this](const std::string& first, const std::string& rest) {
      follow(first + ' ' + rest);
    };
    if (!read_statements(recipe_files, name, follow_line))
      throw std::logic_error("there is no file " + name);
  }

  size_t number_in(std::string_view word) {
    return std::stoul(filled_in(word, lists_, dice_).value());
  }

  // The words in front of a statement say how often it is made.
  void follow(std::string_view line) {
    std::string_view rest = line;
    const std::string_view first = take_word(rest);
    if (first.ends_with('%')) {
      if (dice_.percent(number_in(first))) follow(rest);
    } else if (first == "repeat") {
      for (size_t left = number_in(take_word(rest)); left > 0; --left) follow(rest);
    } else if (first == "each") {
      for (const std::string& item : lists_[std::string(take_word(rest))]) {
        lists_["it"] = {item};
        follow(rest);
      }
    } else if (first == "define") {
      const std::string name(take_word(rest));
      lists_[name].emplace_back(rest);
    } else if (const auto statement = filled_in(line, lists_, dice_)) {
      make(*statement);
    }
  }

  void make(std::string_view rest) {
    const std::string keyword(take_word(rest));
    const auto next_word = [&] { return std::string(take_word(rest)); };
    if (keyword == "include") {
      read(std::string(rest) + ".part");
    } else if (keyword == "shape") {
      const std::array words{next_word(), next_word(), next_word()};
      lists_.merge(draw_shape(blueprint(), words[0], std::stoul(words[1]), std::stoul(words[2]),
                              dice_.fork()));
    } else if (keyword == "let" || keyword == "add") {
      std::vector<std::string>& list = lists_[next_word()];
      if (keyword == "let") list.clear();
      if (!rest.empty()) list.emplace_back(rest);
    } else if (keyword == "step") {
      add_step(parse_step(rest));
    } else if (keyword == "act") {
      steps_.back().acts.push_back(parse_step(rest).acts.front());
    } else if (keyword == "writes") {
      drawn_.with_writes = true;
    } else if (keyword == "restart-with") {
      const std::string option = next_word();
      drawn_.restart_options[option] = rest;
    } else if (keyword == "revise") {
      revised_.emplace_back();
    } else if (keyword == "since") {
      drawn_.scenario.since = rest;
    } else if (keyword != "count") {
      apply_statement(revised_.empty() ? blueprint() : revised_.back(), keyword, std::string(rest));
    }
  }

  // Chance may name what cannot be done, such as the swap of a cable with itself.
  void add_step(const Step& step) {
    try {
      steps_.push_back(planned({.steps = {step}}, blueprint(), {}).steps.front());
    } catch (const UsageError&) {
    } catch (const Unfit&) {
    }
  }

  Dice dice_;
  Lists lists_;
  std::vector<Step> steps_;
  std::vector<Blueprint> revised_;  // Only their files count.
  DrawnScenario drawn_;
};

}  // namespace

std::vector<std::string> Recipe::names() const {
  std::vector<std::string> all;
  while (all.size() < count) all.push_back(fmt::format("drawn-{}-{}", name, all.size() + 1));
  return all;
}

std::vector<Recipe> built_in_recipes() {
  std::vector<Recipe> all;
  for (const EmbeddedFile& file : recipe_files) {
    if (!file.name.ends_with(".recipe")) continue;
    Recipe& recipe = all.emplace_back();
    recipe.name = file.name.substr(0, file.name.find('.'));
    read_statements(recipe_files, std::string(file.name),
                    [&](const std::string& keyword, const std::string& rest) {
                      if (keyword == "count") recipe.count = std::stoul(rest);
                    });
  }
  return all;
}

DrawnScenario draw_scenario(const Recipe& recipe, const std::string& name, uint64_t seed) {
  return Cook(Dice(seed).of(name)).cook(recipe, name);
}

}  // namespace ibconform::lab
