#include "harness/trials/candidate.h"

namespace ibconform {

std::string Candidate::title() const {
  const auto name = [](const auto& sm) { return sm.version.empty() ? sm.path : sm.version; };
  return name(*this) + (older ? ", upgraded from " + name(*older) : "");
}

std::vector<std::pair<std::string, std::string>> Candidate::facts() const {
  const auto summed = [](const std::string& name, const std::string& sum) {
    return name + (sum.empty() ? " (unreadable)" : " (sha256 " + sum + ')');
  };
  std::vector<std::pair<std::string, std::string>> all{
      {"program", summed(path, sha256)},
      {"version", version.empty() ? "unknown" : version},
      {"routing_engine", routing_engine.empty() ? "unknown" : routing_engine}};
  for (const File& file : files) all.emplace_back(file.role, summed(file.path, file.sha256));
  if (older) {
    all.emplace_back("from_program", summed(older->path, older->sha256));
    all.emplace_back("from_version", older->version.empty() ? "unknown" : older->version);
  }
  return all;
}

}  // namespace ibconform
