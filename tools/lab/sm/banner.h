// Which OpenSM a program is.
#pragma once

#include <string>

namespace ibconform::lab {

// As "OpenSM 3.3.23". Throws UsageError for another program. It changes the environment of this
// process, so call it in a job.
std::string banner_of_program(const std::string& path, std::string_view flag = "--opensm");

// How the master SM names itself, inside `ibconform lab`; empty elsewhere.
std::string banner_of_lab_sm();

}  // namespace ibconform::lab
