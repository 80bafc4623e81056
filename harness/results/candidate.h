// What a rehearsal has tested.
#pragma once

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

  std::string path;
  std::string version;
  std::string sha256;
  std::string routing_engine;  // The one that ran, whichever was asked for.
  std::vector<File> files;

  // Names and values, for people.
  std::vector<std::pair<std::string, std::string>> facts() const;
};

}  // namespace ibconform
