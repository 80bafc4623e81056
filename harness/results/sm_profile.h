// Which SM is being tested, as far as the known deviations care.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace ibconform {

using OpensmVersion = std::array<unsigned, 3>;

// Three numbers with dots. A vendor's or a build's suffix is passed over: "5.17.0.MLNX20231105".
std::optional<OpensmVersion> parse_opensm_version(std::string_view text);
std::string version_text(const OpensmVersion& version);

struct SmProfile {
  std::optional<OpensmVersion> opensm;  // Nothing for any other SM, or if it is not known.
  bool is_vendors = false;              // NVIDIA's line of OpenSM, and not upstream's.

  std::string name() const;  // "opensm-3.3.23", "opensm-5.17.0", "nvidia" or "none".
};

// No SA record says which SM answers, so on a live fabric this stands in for the one not named.
inline constexpr SmProfile assumed_sm{OpensmVersion{3, 3, 23}};

inline constexpr SmProfile any_of_nvidias{std::nullopt, true};

// Reads what name() gives, or the version of NVIDIA's SM as that prints it. Throws UsageError.
SmProfile parse_sm_profile(std::string_view name);
// From the line with which a program names itself, as in "OpenSM 3.3.23".
SmProfile profile_of_banner(std::string_view banner);

}  // namespace ibconform
