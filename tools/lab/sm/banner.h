// Which OpenSM a program is.
#pragma once

#include <string>

namespace ibconform::lab {

// As "OpenSM 3.3.23"; empty if its --version says no such thing. It changes the environment of this
// process, so call it in a job.
std::string banner_of_program(const std::string& path);

// How the master SM names itself, inside `ibconform lab`; empty elsewhere.
std::string banner_of_lab_sm();

}  // namespace ibconform::lab
