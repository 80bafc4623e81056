// Self-contained HTML pages.
#pragma once

#include "harness/inventory/diff/diff.h"
#include "harness/results/report.h"

namespace ibconform {

std::string html_report(const Report& report);

std::string diff_html(const Diff& diff, const Inventory& before, const Inventory& after,
                      const NameMap& names, bool strict);

// For Report::map. `before` and `diff` may be null; the report's own findings are marked later.
std::shared_ptr<const FabricMap> map_of(const Inventory& now, const Inventory* before,
                                        const Diff* diff, const NameMap& names);

}  // namespace ibconform
