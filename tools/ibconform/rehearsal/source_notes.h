// What a rehearsal's record and files leave open.
#pragma once

#include "harness/base/note.h"
#include "tools/ibconform/cli/lab_flags.h"

namespace ibconform {

struct TwinSource {
  const std::string& path;
  const Inventory& recorded;
  uint64_t lmc = 0;
};

void add_source_notes(const TwinSource& source, const LabFlags& candidate, const lab::Site& site,
                      std::vector<Note>& notes);

}  // namespace ibconform
