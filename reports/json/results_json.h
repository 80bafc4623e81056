// Results and the catalogue as JSON. The formats are in reports/schemas/.
#pragma once

#include "harness/results/report.h"

namespace ibconform {

constexpr std::string_view results_format = "ibconform-results";
constexpr unsigned results_version = 1;

std::string json_report(const Report& report);
std::string catalogue_json(const std::vector<Check>& checks);

}  // namespace ibconform
