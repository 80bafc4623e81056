#pragma once

#include <memory>

namespace ibconform {

struct LabAccess;

// Of the lab that this process is in; null outside one.
std::shared_ptr<const LabAccess> lab_access();

}  // namespace ibconform
