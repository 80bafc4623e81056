// The options and routing engines that NVIDIA's SM has, and upstream OpenSM has not.
#pragma once

#include "harness/configuration/sm_options.h"

namespace ibconform {

// By the whole name, so that no misspelt option passes for one.
bool is_vendors_option(std::string_view option);
bool is_vendors_engine(std::string_view engine);
// Whether the options hold any of either.
bool is_for_vendors_sm(const SmOptions& options);

// Whether upstream's rules cannot say what these options, which are for NVIDIA's SM, make of that
// one: it is left to a default, has a value of NVIDIA's, or is overruled by an option of NVIDIA's.
bool is_up_to_vendor(const SmOptions& options, const std::string& option, bool between_switches);

}  // namespace ibconform
