// What NVIDIA's SM and switches do otherwise than upstream's OpenSM in the lab, and how we know.
// None of it breaks a rule, and not every such SM says what it is, so the checks allow for each
// entry whichever SM answers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ibconform {

struct VendorBehaviour {
  enum class Proof {
    documented,  // In the maker's own words.
    seen,        // In what someone has published of a real fabric.
  };

  std::vector<std::string_view> checks;  // Those that allow for it.
  std::string_view what;
  Proof proof;
  std::string_view source;

  std::string text() const;
};

const std::vector<VendorBehaviour>& nvidias_behaviours();

}  // namespace ibconform
