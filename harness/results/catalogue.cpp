#include "harness/results/catalogue.h"

#include <algorithm>

#include "harness/base/text.h"

namespace ibconform {
namespace {

std::vector<CatalogueEntry>& entries() {
  static std::vector<CatalogueEntry> all;
  return all;
}

const std::string& id_of(const CatalogueEntry& entry) { return entry.check->id; }

}  // namespace

DeclaredCheck::DeclaredCheck(Check check, void (*body)(size_t),
                             std::vector<std::string> (*variants)())
    : Check(std::move(check)) {
  if (!body) needs.clear();
  if (!cites.empty()) basis = Basis::compliance;
  entries().insert(std::ranges::upper_bound(entries(), id, {}, id_of), {this, body, variants});
}

RunsLast::RunsLast(const DeclaredCheck& check, void (*prepare)()) {
  CatalogueEntry& entry = *std::ranges::find(entries(), check.id, id_of);
  entry.runs_last = true;
  entry.prepare = prepare;
}

const std::vector<CatalogueEntry>& catalogue_entries() { return entries(); }

std::vector<Check> catalogue() {
  std::vector<Check> checks;
  for (const CatalogueEntry& entry : entries()) checks.push_back(*entry.check);
  return checks;
}

const Check* find_check(std::string_view id) {
  const auto found = std::ranges::lower_bound(entries(), id, {}, id_of);
  return found != entries().end() && found->check->id == id ? found->check : nullptr;
}

const Check& check_named(std::string_view id) {
  if (const Check* check = find_check(id)) return *check;
  throw std::logic_error("no check is named " + std::string(id));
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

}  // namespace ibconform
