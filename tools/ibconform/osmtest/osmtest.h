// osmtest's flows, for the scripts that call it. docs/guides/osmtest.md lists what differs.
#pragma once

#include <string>
#include <vector>

#include "harness/base/errors.h"

namespace ibconform {

ExitStatus osmtest(const std::vector<std::string>& words);

}  // namespace ibconform
