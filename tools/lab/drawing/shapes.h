// Small fabrics of a given kind, drawn by chance. Their GUIDs and ports are in no order.
#pragma once

#include "tools/lab/drawing/dice.h"
#include "tools/lab/model/blueprint.h"

namespace ibconform::lab {

// Lists of a fabric's parts, such as its roots, in the words in which statements take them.
using Lists = std::map<std::string, std::vector<std::string>, std::less<>>;

// `kind` is grid, tree or web. It gives the blueprint its fabric, and places the SM.
Lists draw_shape(Blueprint& blueprint, std::string_view kind, size_t fewest_switches,
                 size_t most_switches, Dice dice);

}  // namespace ibconform::lab
