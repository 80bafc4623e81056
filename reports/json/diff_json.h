// A diff as JSON. The format is in reports/schemas/diff.schema.json.
#pragma once

#include "harness/inventory/diff/diff.h"

namespace ibconform {

std::string diff_json(const Diff& diff, bool strict);

}  // namespace ibconform
