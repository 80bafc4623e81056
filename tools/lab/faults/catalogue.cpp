#include "tools/lab/faults/catalogue.h"

#include <fmt/core.h>

#include "harness/base/errors.h"
#include "harness/base/text.h"
#include "tools/lab/faults/conditions.h"
#include "tools/lab/faults/families.h"

namespace ibconform::faults {
namespace {

// By name in lower case.
const std::map<std::string, Fault>& mutants() {
  // Never destroyed: the SM's threads may still be passing MADs while it exits.
  static const auto* const all = [] {
    Faults faults;
    for (const auto add :
         {add_generated_faults, add_selector_faults, add_topology_faults, add_path_faults,
          add_multicast_faults, add_registration_faults, add_fabric_faults}) {
      add(faults);
    }
    auto* by_name = new std::map<std::string, Fault>;
    for (const Fault& fault : faults) {
      if (!by_name->emplace(lower_case(fault.name), fault).second) {
        throw std::logic_error("two faults are named " + fault.name);
      }
    }
    return by_name;
  }();
  return *all;
}

std::string spelling_of(const Condition& condition) {
  return condition.parameter.empty() ? condition.name : condition.name + ':' + condition.parameter;
}

unsigned value_for(const Condition& condition, const std::string& name) {
  if (condition.parameter.empty()) {
    if (name == condition.name) return 0;
    throw UsageError(fmt::format("the fault {} takes no value", condition.name));
  }
  const size_t start = std::min(name.size(), condition.name.size() + 1);
  const std::optional<uint64_t> value = parse_number(trim(name.substr(start)));
  if (!value || *value < condition.least || *value > condition.most) {
    throw UsageError(fmt::format("the fault \"{}\" should be {}, with {} from {} to {}",
                                 printable(name), spelling_of(condition), condition.parameter,
                                 condition.least, condition.most));
  }
  return static_cast<unsigned>(*value);
}

UsageError unknown(const std::string& name) {
  const auto shared_start = [&name](const Listed& fault) {
    return std::ranges::mismatch(name, lower_case(fault.name) + '\n').in1 - name.begin();
  };
  return UsageError(
      fmt::format("there is no fault \"{}\"; the nearest is {}, and `ibconform lab --list-faults` "
                  "lists them all",
                  printable(name), std::ranges::max(listing(), {}, shared_start).name));
}

}  // namespace

Fault make_fault(const std::string& name, Dice& dice) {
  const std::string plain = lower_case(trim(name));
  for (const Condition& condition : conditions()) {
    if (plain.substr(0, plain.find(':')) != condition.name) continue;
    return {condition.name, condition.summary, always,
            condition.make(value_for(condition, plain), dice)};
  }
  const auto found = mutants().find(plain);
  if (found == mutants().end()) throw unknown(plain);
  return found->second;
}

std::vector<Listed> listing() {
  std::vector<Listed> all;
  for (const Condition& condition : conditions()) {
    all.push_back({spelling_of(condition), condition.summary});
  }
  for (const auto& [key, fault] : mutants()) all.push_back({fault.name, fault.summary});
  return all;
}

void validate(const std::string& name) {
  Dice dice;
  make_fault(name, dice);
}

}  // namespace ibconform::faults
