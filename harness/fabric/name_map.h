// The node-name map of infiniband-diags: lines of `<node GUID> "<name>"`.
#pragma once

#include <map>
#include <string>

#include "harness/base/files.h"
#include "harness/wire/types.h"

namespace ibconform {

using NameMap = std::map<Guid, std::string>;

NameMap parse_name_map(const TextFile& file);
// An empty path means the system's map, which may be absent.
NameMap read_name_map(const std::string& path);

}  // namespace ibconform
