// Which files this process reads and which it writes, so that no output replaces an input or
// another output under any of its names. The command line, read_text_file and write_file all pass
// through here. Each refusal is a UsageError.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ibconform {

// These two refuse a clash in whichever order they are called.
void protect_input(const std::string& path);
void reserve_output(const std::string& path);

void require_no_input_at(const std::string& output);
bool is_reserved_output(const std::string& path);

// Where a write to a path ends up.
struct Destination {
  std::string path;               // Absolute, with every symlink followed, even a dangling one.
  std::optional<int> descriptor;  // For /dev/stdout and the other names of our open files.
  bool is_stream = false;         // A descriptor, a pipe or a device: it cannot be replaced.
};
Destination destination_of(const std::string& path);
// Where to talk to the user while these are written: stderr if one of them is stdout.
std::FILE* console_beside(std::initializer_list<std::string> outputs);

// For a write that fails where nothing can be thrown. The program then ends with exit status 2.
void note_lost_output(const std::string& problem);
// Those problems, and one for standard output unless all of it has been written.
std::vector<std::string> lost_outputs();

}  // namespace ibconform
