#include "harness/results/deviation_lists.h"

#include <algorithm>
#include <chrono>

#include "harness/base/json_file.h"
#include "harness/base/text.h"
#include "harness/results/circumstance.h"

namespace ibconform {
namespace {

constexpr EmbeddedFile built_in_lists[] = {
#include "deviations.inc"
};

std::string words(const JsonValue& value) {
  const std::string_view text = trim(value.text());
  if (text.empty()) throw value.error("must not be empty");
  return printable(text);
}

std::optional<OpensmVersion> version_at(const JsonValue& entry, std::string_view member) {
  const auto value = entry.find(member);
  if (!value) return std::nullopt;
  if (!entry.find("sm")) throw value->error(R"(needs "sm": "opensm" beside it)");
  if (const auto version = parse_opensm_version(words(*value))) return version;
  throw value->error("expected a version, such as 3.3.24");
}

bool is_about(const JsonValue& entry, const SmProfile& sm) {
  const auto since = version_at(entry, "since");
  const auto fixed_in = version_at(entry, "fixed_in");
  if (since && fixed_in && *since >= *fixed_in)
    throw entry["since"].error("is not before fixed_in");
  const auto family = entry.find("sm");
  if (!family) return true;
  const std::string name = lower_case(words(*family));
  if (name != "opensm" && name != "nvidia") throw family->error("expected opensm or nvidia");
  if (name == "nvidia" && !sm.is_vendors) return false;
  if (sm.is_vendors && !since && !fixed_in) return true;
  return sm.opensm && (!since || *sm.opensm >= *since) && (!fixed_in || *sm.opensm < *fixed_in);
}

bool is_in_scenario(const JsonValue& entry, const std::string& scenario) {
  const std::vector<JsonValue> globs = entry.items_of("scenarios");
  return globs.empty() || std::ranges::count_if(globs, [&](const JsonValue& glob) {
                            return glob_matches(words(glob), scenario) && !scenario.empty();
                          }) > 0;
}

// A list that is there and empty would turn a limit into none.
std::vector<JsonValue> some_items(const JsonValue& entry, std::string_view member) {
  const auto value = entry.find(member);
  if (!value) return {};
  if (value->is_text()) return {*value};
  if (value->items().empty()) throw value->error("must not be empty");
  return value->items();
}

Circumstance circumstance_at(const JsonValue& value) {
  if (const auto circumstance = circumstance_named(value.text())) return *circumstance;
  throw value.error(R"(expected one of the finding's "circumstances" in the JSON results)");
}

std::string day_at(const JsonValue& value) {
  std::string text = words(value);
  const auto number = [&](size_t at, size_t size) { return std::stoi(text.substr(at, size)); };
  if (!glob_matches("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]", text) ||
      !(std::chrono::year(number(0, 4)) / number(5, 2) / number(8, 2)).ok()) {
    throw value.error("expected a day, such as 2027-01-31");
  }
  return text;
}

Deviation deviation_from(const JsonValue& entry, const TextFile& file, unsigned version) {
  entry.allow_only({"check", "variants", "symptom", "sm", "since", "fixed_in", "scenarios",
                    "summary", "evidence", "only_when", "objects", "until"});
  Deviation deviation{.check = lower_case(words(entry["check"])),
                      .symptom = words(entry["symptom"]),
                      .summary = words(entry["summary"]),
                      .evidence = words(entry["evidence"]),
                      .source = printable(file.path)};
  for (const JsonValue& variant : entry.items_of("variants"))
    deviation.variants.push_back(words(variant));
  for (const JsonValue& object : some_items(entry, "objects")) deviation.objects.add(words(object));
  for (const JsonValue& condition : some_items(entry, "only_when")) {
    if (version == 1 && !circumstance_named(words(condition))) {
      deviation.has_untested_condition = true;
    } else {
      deviation.only_when.push_back(circumstance_at(condition));
    }
  }
  if (const auto day = entry.find("until")) deviation.until = day_at(*day);
  return deviation;
}

// `vet` sees every entry, whichever SM it is about.
template <class Vet>
std::vector<Deviation> entries_about(const DeviationScope& scope, const TextFile& file, Vet vet) {
  const JsonFile json(file, "ibconform-deviations", 2);
  std::vector<Deviation> deviations;
  for (const JsonValue& entry : json.root()["deviations"].items()) {
    Deviation deviation = deviation_from(entry, file, json.version());
    vet(entry, deviation);
    const bool here = is_in_scenario(entry, scope.scenario);
    if (is_about(entry, scope.sm) && here) deviations.push_back(std::move(deviation));
  }
  return deviations;
}

}  // namespace

std::vector<Deviation> parse_deviations(const TextFile& file, const std::vector<Check>& checks,
                                        const DeviationScope& scope) {
  return entries_about(scope, file, [&](const JsonValue& entry, const Deviation& deviation) {
    if (std::ranges::find(checks, deviation.check, &Check::id) == checks.end()) {
      throw entry["check"].error("there is no check " + deviation.check + "; see ibconform list");
    }
  });
}

std::vector<Deviation> built_in_deviations(const std::vector<CaseResult>& cases,
                                           const DeviationScope& scope) {
  const auto vet = [&](const JsonValue& entry, const Deviation& deviation) {
    if (!entry.find("sm")) throw entry.error(R"(a built-in entry needs "sm")");
    for (const std::string& glob :
         deviation.variants.empty() ? std::vector<std::string>{"*"} : deviation.variants) {
      const auto is_named = [&](const CaseResult& each) {
        return each.check.id == deviation.check && glob_matches(glob, each.variant);
      };
      if (std::ranges::none_of(cases, is_named)) {
        throw entry.error("there is no case " + deviation.check + '/' + glob);
      }
    }
  };
  // They were all seen on upstream's code, and say nothing of a vendor's.
  const DeviationScope upstream{scope.sm.is_vendors ? SmProfile{} : scope.sm, scope.scenario};
  std::vector<Deviation> all;
  for (const auto& [name, content] : built_in_lists) {
    const TextFile file{"built-in " + std::string(name), std::string(content)};
    std::ranges::move(entries_about(upstream, file, vet), std::back_inserter(all));
  }
  return all;
}

}  // namespace ibconform
