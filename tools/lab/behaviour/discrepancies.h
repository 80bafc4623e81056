// Where two transcripts differ, field by field.
#pragma once

#include "tools/lab/behaviour/transcript.h"

namespace ibconform::lab {

// All its text is safe to print.
struct FieldChange {
  std::string row;  // The record or line, where a sample has several.
  std::string field;
  std::string before;
  std::string after;
  const Field* declared = nullptr;  // If it is a field of a record.
};

struct Discrepancy : FieldChange {
  std::string key;
  Sample sample;  // Without its value.

  // "answer PathRecord SL", which is the same on every fabric.
  std::string group() const;
};

// A step that ended otherwise has only that discrepancy. A request that only one side was asked, as
// it was made from an answer that differs, has none.
std::vector<Discrepancy> discrepancies(const Transcript& before, const Transcript& after);

// In file_changes.cpp.
std::vector<FieldChange> changes_in_file(std::string_view name, std::string_view before,
                                         std::string_view after);

}  // namespace ibconform::lab
