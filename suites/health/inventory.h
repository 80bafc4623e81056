// What the inventory checks found, for the reports.
#pragma once

#include "harness/inventory/diff/diff.h"
#include "harness/results/results.h"

namespace ibconform {

// Both are null until one of those checks has run against an inventory.
const Diff* last_diff();
const Inventory* live_inventory();

// The accepted changes, which are no findings, and the notes of the diff.
void add_inventory_notes(Results& results);

}  // namespace ibconform
