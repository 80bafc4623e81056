// The blanks in a recipe's statements: {a|b} is one of these texts, {3-7} a number in that range,
// and {name} an item of that list. What is chosen may have blanks of its own.
#pragma once

#include "tools/lab/drawing/shapes.h"

namespace ibconform::lab {

// Nothing if it needs an item of an empty list.
std::optional<std::string> filled_in(std::string_view text, const Lists& lists, Dice& dice);

}  // namespace ibconform::lab
