#include "tools/ibconform/cli/twin_intent.h"

#include "harness/intent/inquiry.h"

namespace ibconform {

std::shared_ptr<const intent::Intent> intent_for_twin(const intent::Intent& meant,
                                                      const Inventory& recorded,
                                                      SuppliedFiles supplied) {
  const auto copy = std::make_shared<intent::Intent>(meant);
  intent::BlindSpots& blind = copy->of_the_twin = intent::blind_spots_of(recorded);
  if (!blind.keys.empty())
    blind.keys = supplied.partitions ? "" : "the twin's partitions are made up: give --partitions";
  if (!supplied.options) {
    blind.lanes = "the twin's QoS tables are not yours: give --opensm-config";
    blind.engine = "the twin's routing engine may not be yours: give --opensm-config";
  }
  return copy;
}

void add_intent_cases(Fabric& at_the_sm, RunOptions options, Results& results) {
  options.only = [](const CaseResult& each) { return each.check.needs.contains(Need::intent); };
  add_cases(Run(at_the_sm, options).check(), results);
}

Results cabling_cases(const Inventory& recorded, RunOptions options) {
  options.only = [](const CaseResult& each) {
    return each.check.needs.contains(Need::cabling_plan);
  };
  return Run(std::make_shared<Inventory>(recorded), options).check();
}

void add_cases(Results own, Results& results) {
  std::ranges::move(own.cases, std::back_inserter(results.cases));
  sort_by_check(results);
  for (Note& note : own.notes) {
    if (std::ranges::count(results.notes, note) == 0) results.notes.push_back(std::move(note));
  }
  if (results.incomplete.empty()) results.incomplete = own.incomplete;
}

}  // namespace ibconform
