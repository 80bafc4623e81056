#include "harness/results/baseline.h"

#include <algorithm>
#include <array>
#include <iomanip>
#include <map>
#include <sstream>

#include "harness/base/text.h"
#include "harness/wire/types.h"

namespace ibconform {
namespace {

bool is_breach(Verdict verdict) {
  return verdict == Verdict::known || verdict == Verdict::warning || verdict == Verdict::fail;
}

// Groups and services that a run creates have a random tag in their names.
bool differs_between_runs(const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  if (name != word && (name.ends_with("LID") || name.starts_with("Service"))) return true;
  const auto gid = parse_gid(word.substr(word.find('=') + 1));
  return gid && gid->multicast() && !is_ipoib_broadcast(*gid);
}

// An upgrade may hand out new LIDs, and a host may be renamed: neither makes a new object.
std::string lasting_identity(std::string object) {
  std::ranges::replace_if(
      object, [](char c) { return c == ',' || c == '(' || c == ')'; }, ' ');
  const bool has_guid = object.find("0x") != object.npos;
  std::istringstream words(object);
  std::string identity;
  for (std::string word; words >> std::ws && !words.eof();) {
    const bool is_name = words.peek() == '"';
    words >> std::quoted(word);
    if (has_guid && is_name) continue;
    if (has_guid && word == "LID") {
      words >> word;
    } else if (!differs_between_runs(word) || (!has_guid && word.starts_with("LID="))) {
      identity += word + ' ';
    }
  }
  return identity;
}

std::map<std::string, const std::string*> objects_of(const CaseResult& result, bool strict) {
  std::map<std::string, const std::string*> objects;
  for (const Finding& finding : result.findings) {
    if (finding.advisory && !strict) continue;
    const std::string prefix = finding.symptom + '\n';
    objects.emplace(prefix + lasting_identity(finding.object),
                    finding.object.empty() ? &finding.symptom : &finding.object);
    for (const std::string& other : finding.affected) {
      objects.emplace(prefix + lasting_identity(other), &other);
    }
  }
  return objects;
}

std::vector<std::string> new_objects(const CaseResult& before, const CaseResult& after,
                                     bool strict) {
  const auto old = objects_of(before, true);
  std::vector<std::string> found;
  for (const auto& [identity, object] : objects_of(after, strict)) {
    if (!old.contains(identity)) found.push_back(*object);
  }
  return found;
}

// For want of a flag, or because asking would be unsafe. The key is not among these: a run that
// lacks it has lost something that it needs.
bool was_not_asked_for(const CaseResult& result) {
  constexpr std::array causes = {"--writes",     "--disruptive", "--hardware",      "--inventory",
                                 "--exhaustive", "--no-routes",  "can crash the SM"};
  return result.verdict == Verdict::skipped && std::ranges::any_of(causes, [&](const char* cause) {
           return result.reason.find(cause) != std::string::npos;
         });
}

bool got_worse(const Shift& shift, const Results& now) {
  if (shift.before == Verdict::pass) {
    // A run that stopped early says nothing about the cases that it did not finish.
    return is_breach(shift.after) || (shift.after != Verdict::pass && now.incomplete.empty());
  }
  if (!counts_as_failure(shift.after, now.facts.strict)) return false;
  return !shift.before || !is_breach(*shift.before) || shift.after > shift.before ||
         !shift.new_objects.empty();
}

bool got_better(const Shift& shift) {
  if (!shift.before || shift.before == shift.after) return false;
  if (shift.after == Verdict::pass) return true;
  return is_breach(*shift.before) && is_breach(shift.after) && shift.after < shift.before;
}

}  // namespace

std::string Shift::describe() const {
  if (before == after) return to_text(after) + ", on new objects";
  return (before ? to_text(*before) : "not run") + ", now " + to_text(after) +
         (reason.empty() ? "" : " (" + reason + ')');
}

bool Comparison::is_worse(const CaseResult& result) const {
  return std::ranges::binary_search(worse, result.name(), {}, &Shift::name);
}

Comparison compare_with_baseline(const Results& baseline, const Results& now) {
  std::map<std::string, const CaseResult*> earlier;
  for (const CaseResult& result : baseline.cases) earlier.emplace(result.name(), &result);

  Comparison comparison;
  for (const CaseResult& result : now.cases) {
    if (was_not_asked_for(result)) continue;
    Shift shift{.name = result.name(), .after = result.verdict};
    if (!is_breach(result.verdict)) shift.reason = result.reason;
    if (const auto found = earlier.extract(shift.name)) {
      shift.before = found.mapped()->verdict;
      if (is_breach(*shift.before) && is_breach(shift.after)) {
        shift.new_objects = new_objects(*found.mapped(), result, now.facts.strict);
      }
    }
    if (got_worse(shift, now)) {
      comparison.worse.push_back(std::move(shift));
    } else if (got_better(shift)) {
      comparison.better.push_back(std::move(shift));
    }
  }
  std::ranges::sort(comparison.worse, {}, &Shift::name);
  for (const auto& [name, result] : earlier) {
    if (result->verdict == Verdict::pass) comparison.not_run.push_back(name);
  }
  return comparison;
}

}  // namespace ibconform
