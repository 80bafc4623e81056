// The report that an operator reads: the worst things last, just above the verdict.
#pragma once

#include "harness/results/report.h"

namespace ibconform {

struct ConsoleStyle {
  bool colour = false;
  bool verbose = false;  // Every case and every finding.
};

std::string console_report(const Report& report, ConsoleStyle style);

// A finding as labelled lines, with at most `most_affected` of the things that it touches.
std::string finding_text(const Finding& finding, std::string_view indent, size_t most_affected);

// The list of checks, for a terminal and for the manual.
std::string catalogue_text(const std::vector<Check>& checks);
std::string catalogue_markdown(const std::vector<Check>& checks);

}  // namespace ibconform
