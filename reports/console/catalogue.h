// The list of checks, for a terminal and for the manual.
#pragma once

#include "harness/results/results.h"

namespace ibconform {

std::string catalogue_text(const std::vector<Check>& checks);
std::string catalogue_markdown(const std::vector<Check>& checks);

}  // namespace ibconform
