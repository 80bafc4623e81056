#pragma once

#include <map>

#include "harness/sa/client.h"

namespace ibconform {

// For Report::view: this port's partitions, SM, link and broadcast groups. A few small requests;
// what the SA does not answer is left out.
std::map<std::string, std::string> view_from(Client& client);

}  // namespace ibconform
