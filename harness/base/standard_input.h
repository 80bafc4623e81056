// Standard input, which a user names as - in place of any input file.
#pragma once

#include <string>
#include <vector>

namespace ibconform {

constexpr std::string_view standard_input_name = "standard input";

inline bool is_standard_input(std::string_view path) { return path == "-"; }

// Throws a UsageError if several of a command's input files are standard input.
void require_one_standard_input(const std::vector<std::string>& inputs);

// All of it, or some more than `max_bytes`. Keys and names are read anew for each connection, so
// what is small is kept for the next call. Throws UsageError.
std::string read_standard_input(size_t max_bytes);

}  // namespace ibconform
