// Makes a bundle one that a site can send away. The stand-ins keep what the checks rely on: which
// values are equal, their order, which GUIDs are neighbours, and the shapes of names. Each follows
// from a value's place among the others, and never from the value.
#pragma once

#include "harness/bundle/bundle.h"

namespace ibconform {

// Conceals the keys too. Returns the mapping as JSON, which has all but those.
std::string anonymise(Bundle& bundle, World& world);

}  // namespace ibconform
