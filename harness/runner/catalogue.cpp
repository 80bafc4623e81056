#include "harness/runner/catalogue.h"

#include "harness/base/text.h"

namespace ibconform {
namespace {

std::vector<CatalogueEntry>& entries() {
  static std::vector<CatalogueEntry> all;
  return all;
}

void require_a_match(const std::string& flag, const std::string& glob) {
  for (const CatalogueEntry& entry : entries()) {
    for (const CaseResult& result : cases_of(entry)) {
      if (is_named_by(result, {glob})) return;
    }
  }
  throw UsageError(flag + ' ' + glob + " matches no check; see ibconform list");
}

}  // namespace

CheckRegistration::CheckRegistration(Check declared, void (*body)(size_t),
                                     std::vector<std::string> (*variants)())
    : check(std::move(declared)) {
  const auto place = std::ranges::upper_bound(
      entries(), check.id, {},
      [](const CatalogueEntry& entry) -> const std::string& { return entry.check->id; });
  entries().insert(place, {&check, body, variants});
}

RunsLast::RunsLast(const CheckRegistration& registration, void (*prepare)()) {
  CatalogueEntry& entry =
      *std::ranges::find(entries(), &registration.check, &CatalogueEntry::check);
  entry.runs_last = true;
  entry.prepare = prepare;
}

const std::vector<CatalogueEntry>& catalogue_entries() { return entries(); }

std::vector<Check> catalogue() {
  std::vector<Check> checks;
  for (const CatalogueEntry& entry : entries()) checks.push_back(*entry.check);
  return checks;
}

std::vector<CaseResult> cases_of(const CatalogueEntry& entry) {
  std::vector<CaseResult> cases;
  for (const std::string& variant :
       entry.variants ? entry.variants() : std::vector<std::string>(1)) {
    cases.push_back({.check = *entry.check, .variant = variant});
  }
  return cases;
}

bool is_named_by(const CaseResult& result, const std::vector<std::string>& globs) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return glob_matches(glob, result.check.id) || glob_matches(glob, result.name());
  });
}

bool is_selected(const CaseResult& result, const RunOptions& options) {
  return (options.filters.empty() || is_named_by(result, options.filters)) &&
         (!options.only || options.only(result));
}

void validate_selection(const RunOptions& options) {
  for (const std::string& glob : options.filters) require_a_match("--filter", glob);
  for (const std::string& glob : options.required) require_a_match("--require", glob);
}

}  // namespace ibconform
