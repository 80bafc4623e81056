// Reads the files that a site says its SM has, such as those of a checkout.
#pragma once

#include "harness/configuration/sm_configuration.h"

namespace ibconform {

// Either path may be empty. Of the keys, only the M_Key is kept. Throws UsageError for a file that
// cannot be read, or that OpenSM would make nothing of.
SmConfiguration read_site_files(const std::string& options, const std::string& partitions);

}  // namespace ibconform
