// Other names for nodes, services and hosts, of the same shape: "gpu017 mlx5_3" may become
// "bed017 mlx5_3". So the same hosts, adapters, rails and families are inferred from them.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace ibconform {

class Pseudonyms {
 public:
  explicit Pseudonyms(const std::vector<std::string>& names);

  // The name must be one of those given.
  std::string of(const std::string& name) const;

 private:
  std::map<std::string, std::string> stand_ins_;  // For words in lower case, and for numbers.
  std::map<std::string, size_t> of_factories_;
};

}  // namespace ibconform
