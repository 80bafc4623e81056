#include "harness/results/candidate.h"

namespace ibconform {

std::vector<std::pair<std::string, std::string>> Candidate::facts() const {
  const auto summed = [](const std::string& name, const std::string& sum) {
    return name + (sum.empty() ? " (unreadable)" : " (sha256 " + sum + ')');
  };
  std::vector<std::pair<std::string, std::string>> all{
      {"program", summed(path, sha256)},
      {"version", version.empty() ? "unknown" : version},
      {"routing_engine", routing_engine.empty() ? "none has run" : routing_engine}};
  for (const File& file : files) all.emplace_back(file.role, summed(file.path, file.sha256));
  return all;
}

}  // namespace ibconform
