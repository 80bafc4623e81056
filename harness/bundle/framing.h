// Where the records are in an answer, however malformed it is.
#pragma once

#include "harness/bundle/bundle.h"
#include "harness/wire/field.h"

namespace ibconform {

struct Framing {
  const Layout* layout = nullptr;  // Null if the answer has no record that a client would read.
  size_t stride = 0;
  size_t count = 0;
  bool is_doubtful = false;  // Its header gives a stride that may not be that of its records.

  size_t offset_of(size_t index) const;
};

Framing framing_of(const Exchange& exchange);

// An SMP's attribute is a part of one of the SA's records.
struct SmpPart {
  SmpAttribute attribute;
  const Layout* layout;
  size_t offset;
  size_t size;

  Bytes record_of(ByteView answer) const;
  Bytes answer_of(ByteView record) const;
};

// Null for silence, and for an attribute that we do not know.
const SmpPart* part_in(const Exchange& smp);

}  // namespace ibconform
