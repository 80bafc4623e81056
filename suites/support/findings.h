// Expectations about the record in a reply to Get, Set or Delete.
#pragma once

#include "harness/runner/check.h"

namespace ibconform {

// The reply is OK and its one record agrees with `expected` in these fields.
bool expect_fields(const AnyReply& reply, ByteView expected,
                   const std::vector<const Field*>& fields);

Table table_of(const Layout& layout, ByteView record);

// Leaves out the records that are not wanted, such as other programs'.
AnyReply only(const AnyReply& reply, const std::function<bool(ByteView)>& wanted);
AnyReply without_virtual_ports(AnyReply reply);

}  // namespace ibconform
