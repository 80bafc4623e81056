// The report that an operator reads: one screen, or with -v everything.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/base/screen.h"
#include "harness/base/terminal.h"
#include "harness/results/conclusion.h"
#include "harness/results/deviations.h"

namespace ibconform {

struct Diagnosis;

struct ConsoleStyle {
  bool colour = false;
  bool verbose = false;  // Every case and every finding.

  std::string paint(std::string_view text, Colour with) const {
    return colour ? painted(text, with) : std::string(text);
  }
  // The verdict's name, as wide as the longest.
  std::string tag(Verdict verdict) const;
  // Wrapped, with the later lines as far in as `indent` or the label. With -v it is left whole, for
  // grep.
  std::string paragraph(const std::string& label, std::string_view text, size_t indent = 0) const;
  // `Next:`, if there is a next step, and the verdict.
  std::string ending(const std::string& next_step, const Conclusion& conclusion) const;
};

// What `write` makes of the first of `fits` with which that fits the screen, or else of the last.
std::string fitted(const auto& fits, const auto& write) {
  std::string text;
  for (const auto& fit : fits) {
    text = write(fit);
    if (count_lines(text) <= screen_lines) break;
  }
  return text;
}

std::string console_report(const Report& report, ConsoleStyle style);

// For -q: the verdict line, which also tells the gravest cause.
std::string console_verdict(const Report& report);
std::string console_verdict(const Conclusion& conclusion, const std::vector<std::string>& causes);

// What -v puts above the causes.
std::string console_details(const Report& report, const Diagnosis& diagnosis, ConsoleStyle style);

// What a command has measured, such as the figures of the routes. Each ends with an empty line.
std::string console_sections(const Report& report, ConsoleStyle style);

// A finding as labelled lines, with at most `most_affected` of the things that it touches.
std::string finding_text(const Finding& finding, std::string_view indent, size_t most_affected);

// What `explain` prints about a case, or about its whole check if it has no variant.
std::string explanation_of(const CaseResult& subject, const std::vector<Deviation>& deviations);

// The list of checks, for a terminal and for the manual.
std::string catalogue_text(const std::vector<Check>& checks);
std::string catalogue_markdown(const std::vector<Check>& checks);

// The findings of a cabling plan, which are listed in full in place of their causes.
bool is_on_the_work_list(const CaseResult& result);
std::string console_work_list(const Results& results, ConsoleStyle style);

}  // namespace ibconform
