#include "harness/trials/differences.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/results/report.h"

namespace ibconform {
namespace {

constexpr size_t most_meant_differences = 10'000;
constexpr std::array kinds_of_difference = {"answer", "file", "hardware", "process", "report"};

CaseResult case_of(const BuildDifference& difference) {
  CaseResult result{
      .check = same_behaviour_check,
      .variant = difference.kind + '/' + difference.attribute + '/' + difference.field,
      .verdict = difference.accepted ? Verdict::known : Verdict::fail,
      .reason = difference.accepted ? "--accept says that it is meant" : ""};
  // It may be accepted in some scenarios only, and no two cases have one name.
  if (difference.accepted) result.variant += "/accepted";
  result.findings.push_back(
      {.symptom = difference.name(),
       .object = difference.example(),
       .expected = difference.before,
       .actual = difference.after,
       .remedy = fmt::format(
           "If it is meant, put the line `{}` in a file for `--accept`. It shows in {}. To see it "
           "again: {}",
           difference.name(), list_of(difference.scenarios, 3), difference.command)});
  return result;
}

}  // namespace

std::string BuildDifference::example() const {
  const std::string what = request.empty() ? object : request + " from " + object;
  return fmt::format("{}{}{}, {}", what, record.empty() ? "" : ", ", record, where);
}

bool MeantDifference::covers(const std::string& difference, const std::string& in_scenario) const {
  return glob_matches(name, difference) && glob_matches(scenario, in_scenario);
}

std::vector<MeantDifference> parse_meant_differences(const TextFile& file) {
  std::vector<MeantDifference> all;
  for (const Line& line : file.lines()) {
    if (all.size() == most_meant_differences) {
      throw file.error_at(line.number,
                          fmt::format("more than the limit of {} lines", most_meant_differences));
    }
    if (line.text.find('\0') != std::string_view::npos) {
      throw file.error_at(line.number, "a NUL byte");
    }
    std::vector<std::string> words;
    for (std::string_view rest = line.text; !rest.empty() && !rest.starts_with('#');) {
      words.emplace_back(take_word(rest));
    }
    const auto is_its_kind = [&](const char* kind) { return glob_matches(words[0], kind); };
    if (words.size() < 3 || words.size() > 4 ||
        std::ranges::none_of(kinds_of_difference, is_its_kind)) {
      throw file.error_at(line.number,
                          "expected a kind, an attribute, a field and perhaps a scenario, as in "
                          "`answer PathRecord SL`");
    }
    all.push_back({words[0] + ' ' + words[1] + ' ' + words[2], words.size() > 3 ? words[3] : "*",
                   printable(fmt::format("{}:{}", file.path, line.number))});
  }
  return all;
}

std::vector<CaseResult> cases_of(const BuildDifferences& differences) {
  std::vector<CaseResult> cases;
  std::ranges::transform(differences.all, std::back_inserter(cases), case_of);
  if (cases.empty() && differences.samples > 0) {
    cases.push_back({.check = same_behaviour_check, .verdict = Verdict::pass});
  }
  return cases;
}

std::string summary_of(const BuildDifferences& differences) {
  const Candidate::Program& older = differences.older;
  const size_t accepted = std::ranges::count(differences.all, true, &BuildDifference::accepted);
  return fmt::format(
      "Against {}: {}{} in {} answers, settings, Reports and files",
      older.version.empty() ? older.path : older.version,
      differences.all.empty() ? "no difference" : count_of(differences.all.size(), "difference"),
      accepted > 0 ? fmt::format(" ({} accepted)", accepted) : "", differences.samples);
}

std::vector<std::string> difference_columns() { return {"Difference", "Old", "New", "Example"}; }

std::vector<std::vector<std::string>> difference_rows(const BuildDifferences& differences) {
  std::vector<std::vector<std::string>> rows;
  for (const BuildDifference& each : differences.all) {
    rows.push_back({each.name() + (each.accepted ? " (accepted)" : ""), each.before, each.after,
                    each.example()});
  }
  return rows;
}

}  // namespace ibconform
