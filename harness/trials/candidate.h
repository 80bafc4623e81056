// What a rehearsal has tested.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace ibconform {

// All its text is safe to print. What could not be learnt is empty.
struct Candidate {
  struct File {
    std::string role;  // "options", "partitions", or the option that names it.
    std::string path;
    std::string sha256;
  };

  struct Program {
    std::string path;
    std::string version;
    std::string sha256;
  };

  std::string path;
  std::string version;
  std::string sha256;
  std::string routing_engine;  // The one that ran, whichever was asked for.
  std::vector<File> files;
  std::string twin_of;           // The inventory.
  std::string twin_size;         // "128 adapters, 12 switches, 256 links".
  std::optional<Program> older;  // That a rolling upgrade began with.

  // "OpenSM 3.3.24, upgraded from OpenSM 3.3.20".
  std::string title() const;

  // Names and values, for people.
  std::vector<std::pair<std::string, std::string>> facts() const;
};

}  // namespace ibconform
