// The report that an operator reads: one screen, or with -v everything.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/base/terminal.h"
#include "harness/results/report.h"

namespace ibconform {

struct ConsoleStyle {
  bool colour = false;
  bool verbose = false;  // Every case and every finding.

  std::string paint(std::string_view text, Colour with) const {
    return colour ? painted(text, with) : std::string(text);
  }
  // The verdict's name, as wide as the longest.
  std::string tag(Verdict verdict) const;
};

std::string console_report(const Report& report, ConsoleStyle style);

// For -q: the verdict line, which also tells the gravest cause.
std::string console_verdict(const Report& report);

// What -v puts above the causes.
std::string console_details(const Report& report, ConsoleStyle style);

// What a command has measured, such as the figures of the routes. Each ends with an empty line.
std::string console_sections(const Report& report, ConsoleStyle style);

// A finding as labelled lines, with at most `most_affected` of the things that it touches.
std::string finding_text(const Finding& finding, std::string_view indent, size_t most_affected);

// The list of checks, for a terminal and for the manual.
std::string catalogue_text(const std::vector<Check>& checks);
std::string catalogue_markdown(const std::vector<Check>& checks);

}  // namespace ibconform
