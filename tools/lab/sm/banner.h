// Which OpenSM a program is, without a lab.
#pragma once

#include <string>

namespace ibconform::lab {

// As "OpenSM 3.3.23". Throws UsageError for another program. It changes the environment of this
// process, so call it in a job.
std::string banner_of_program(const std::string& path, std::string_view flag = "--opensm");

}  // namespace ibconform::lab
