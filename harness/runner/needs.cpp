#include "harness/runner/needs.h"

#include <fmt/core.h>

#include "harness/lab/access.h"

namespace ibconform {
namespace {

bool is_of_run(const CatalogueEntry& entry) {
  return entry.body ? !entry.check->needs.contains(Need::drill) : entry.check->scope == Scope::host;
}

void require_a_match(std::string_view flag, const std::string& glob, const RunOptions& options) {
  bool is_another_commands = false;
  for (const CatalogueEntry& entry : catalogue_entries()) {
    for (const CaseResult& result : cases_of(entry)) {
      if (!is_named_by(result, {glob})) continue;
      if (is_of_run(entry) && (!options.only || options.only(result))) return;
      is_another_commands = true;
    }
  }
  throw UsageError(fmt::format("{} {} matches no check{}; see ibconform list", flag, glob,
                               is_another_commands ? " of this command" : ""));
}

}  // namespace

void validate_selection(const RunOptions& options) {
  for (const std::string& glob : options.filters) require_a_match("--filter", glob, options);
  for (const std::string& glob : options.required) require_a_match("--require", glob, {});
}

bool is_selected(const CaseResult& result, const RunOptions& options) {
  return (options.filters.empty() || is_named_by(result, options.filters)) &&
         (!options.only || options.only(result));
}

bool is_reported(const CaseResult& result, const RunOptions& options) {
  return result.verdict == Verdict::error || counts_as_failure(result.verdict, options.strict) ||
         is_selected(result, options);
}

std::vector<ChosenCase> chosen_cases(const RunOptions& options) {
  std::vector<ChosenCase> chosen;
  std::set<std::string> names;
  for (const CatalogueEntry& entry : catalogue_entries()) {
    if ((!entry.body && !is_of_run(entry)) || is_left_out(*entry.check, options)) continue;
    size_t variants = 0;
    for (CaseResult& blank : cases_of(entry)) {
      const size_t variant = variants++;
      if (!is_selected(blank, options)) continue;
      if (!names.insert(blank.name()).second)
        throw std::logic_error("two cases are named " + blank.name());
      chosen.push_back({&entry, variant, std::move(blank)});
    }
  }
  return chosen;
}

bool is_left_out(const Check& check, const RunOptions& options) {
  return (check.needs.contains(Need::sm_files) && !options.sm) ||
         (check.needs.contains(Need::cabling_plan) && !options.cabling_plan) ||
         (check.needs.contains(Need::intent) && !options.intent) ||
         (check.needs.contains(Need::own_lab) && !(options.lab && options.lab->is_own())) ||
         (check.needs.contains(Need::drill) && !(options.lab && options.lab->moment()));
}

std::optional<Skipped> lack_of(const Check& check, const Fabric* fabric,
                               const RunOptions& options) {
  const auto needs = [&](Need need) { return check.needs.contains(need); };
  if (!fabric && std::ranges::any_of(std::array{Need::sa, Need::hardware, Need::lab}, needs))
    return Skipped{"needs the live fabric, as a record cannot tell"};
  if (fabric && check.level > fabric->client().level())
    return Skipped{"needs " + flag_for(check.level),
                   check.level == Level::write ? Lack::writes : Lack::disruptive, true};
  if (needs(Need::hardware) && !options.hardware)
    return Skipped{"needs --hardware", Lack::hardware, true};
  if (needs(Need::earlier_record) && !options.inventory)
    return Skipped{"needs --inventory, with a file from `ibconform snapshot`", Lack::inventory};
  if (needs(Need::lab) && !(options.lab && options.lab->spare_host()))
    return Skipped{"needs a fabric that `ibconform lab` has made up"};
  return std::nullopt;
}

}  // namespace ibconform
