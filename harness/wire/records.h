// Every SA attribute that we know.
#pragma once

#include "harness/wire/class_records.h"
#include "harness/wire/path_records.h"
#include "harness/wire/registration_records.h"
#include "harness/wire/table_records.h"
#include "harness/wire/topology_records.h"

namespace ibconform {

std::span<const Layout* const> all_layouts();
const Layout* layout_of(uint16_t attribute);  // Null if unknown.

}  // namespace ibconform
