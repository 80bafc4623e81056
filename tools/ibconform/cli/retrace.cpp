#include "tools/ibconform/cli/retrace.h"

#include "harness/base/text.h"
#include "harness/results/run_steps.h"
#include "harness/runner/epilogue.h"
#include "harness/runner/needs.h"

namespace ibconform {
namespace {

// Exit 0 would say that all that was asked for holds.
void report_lacking_answers(Results& results) {
  const size_t count = std::ranges::count(results.cases, Lack::bundle, &CaseResult::lack);
  if (count == 0) return;
  add_error(results, run_step::replay,
            "the bundle lacks answers that " + count_of(count, "case needs", "cases need"));
}

void drop_repeated(std::vector<Note>& notes) {
  std::set<std::string> seen;
  std::erase_if(notes, [&](const Note& note) { return !seen.insert(note.text).second; });
}

}  // namespace

Retrace::Retrace(Fabric& fabric, Replay& replay, RunOptions options)
    : options_(std::move(options)),
      checks_(replay.visit().checks.begin(), replay.visit().checks.end()) {
  RunOptions as_visited = options_;
  options_.progress = nullptr;
  as_visited.filters.clear();
  as_visited.required.clear();
  as_visited.strict = as_visited.fail_fast = false;
  as_visited.only = [this](const CaseResult& each) { return was_in_visit(each.check); };
  first_ = Run(fabric, as_visited).check();
  replay.skip_run();
  renew_if_changed(fabric, first_);
}

bool Retrace::was_in_visit(const Check& check) const {
  return checks_.contains(check.id) &&
         !(options_.inventory && check.needs.contains(Need::earlier_record));
}

RunOptions Retrace::options_of_second_run() const {
  RunOptions second = options_;
  second.required.clear();
  second.fail_fast = false;
  if (!is_narrowed())
    second.only = [this](const CaseResult& each) { return !was_in_visit(each.check); };
  return second;
}

Results Retrace::together_with(Results second) const {
  Results results{.facts = first_.facts,
                  .incomplete = first_.incomplete.empty() ? second.incomplete : first_.incomplete};
  std::map<std::string, const CaseResult*> by_name;
  for (const CaseResult& each : second.cases) by_name[each.name()] = &each;
  for (const CaseResult& each : first_.cases) by_name[each.name()] = &each;
  const auto take = [&](const std::string& name) {
    if (by_name.contains(name)) results.cases.push_back(*by_name[name]);
  };
  for (const ChosenCase& each : chosen_cases(options_)) take(each.blank.name());
  if (!is_narrowed()) {
    take(run_step::forgiven.id);
    results.notes = first_.notes;
  }
  std::ranges::move(second.notes, std::back_inserter(results.notes));
  report_lacking_answers(results);
  finish_run(nullptr, options_, results);
  drop_repeated(results.notes);
  return results;
}

void renew_if_changed(Fabric& fabric, const Results& results) {
  if (results.facts.ports_moved > 0 || fabric.client().traffic().outages > 0) {
    fabric.renew();
    fabric.doubt_all_routes();
  }
}

}  // namespace ibconform
