// Takes the keys out of a bundle and, if it is to be anonymised, all that tells whose fabric it is.
// The records' declarations say what that is. Bytes that are in no record become zeros.
//
// Each such value that the fabric gave gets a stand-in. The checks also make values up, such as a
// key with one bit wrong, and in a replay they make them from the stand-ins. So all of those become
// one mark, both in the bundle and in the requests that a replay looks for in it.
#pragma once

#include <map>

#include "harness/bundle/bundle.h"
#include "harness/wire/field.h"

namespace ibconform {

// For any SM_Key but zero in a MAD's header.
inline constexpr uint64_t stand_in_for_sa_key = 0x51d0'51d0'51d0'51d0;

// A port's GID is two of these, a prefix and a GUID, so a `gid` is a group's.
struct FabricValue {
  Reveals kind;
  Bytes bytes;
  const Field* field = nullptr;  // Only for Reveals::anything, which means nothing elsewhere.

  auto operator<=>(const FabricValue&) const = default;
};

using StandIns = std::map<FabricValue, Bytes>;

// Those that the fabric gave and that must be concealed, in the order in which they came.
std::vector<FabricValue> values_in(const Bundle& bundle);
// For those of them that have no structure, such as keys: each field's values are numbered.
StandIns numbered(const std::vector<FabricValue>& values);

void conceal(Bundle& bundle, const StandIns& stand_ins);
Bytes concealed_request(ByteView mad, const StandIns& stand_ins, bool anonymised);

}  // namespace ibconform
