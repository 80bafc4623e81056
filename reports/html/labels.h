// Short names for the nodes of a picture.
#pragma once

#include <map>
#include <string>

#include "harness/wire/types.h"

namespace ibconform {

// No two are alike, even where the names are. None has more than `most` letters, unless it takes
// more digits of a GUID than that to tell two nodes apart.
std::map<Guid, std::string> labels_for(const std::map<Guid, std::string>& names, size_t most);

}  // namespace ibconform
