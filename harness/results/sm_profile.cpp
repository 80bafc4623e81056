#include "harness/results/sm_profile.h"

#include <fmt/core.h>

#include <charconv>

#include "harness/base/errors.h"
#include "harness/base/text.h"

namespace ibconform {
namespace {

// Mellanox marked its builds, and has numbered them from 4.0.0 on since it parted from upstream.
constexpr unsigned upstream_major = 3;

SmProfile profile_of_version(std::string_view text) {
  const auto version = parse_opensm_version(text);
  return {version, version && ((*version)[0] > upstream_major ||
                               lower_case(text).find("mlnx") != std::string::npos)};
}

}  // namespace

std::optional<OpensmVersion> parse_opensm_version(std::string_view text) {
  OpensmVersion version{};
  for (size_t index = 0; index < version.size(); ++index) {
    if (index > 0 && !text.starts_with('.')) return std::nullopt;
    if (index > 0) text.remove_prefix(1);
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), version[index]);
    if (error != std::errc{}) return std::nullopt;
    text.remove_prefix(end - text.data());
  }
  if (!text.empty() && text.find_first_of("._-+~ ") != 0) return std::nullopt;
  return version;
}

std::string version_text(const OpensmVersion& version) {
  return fmt::format("{}.{}.{}", version[0], version[1], version[2]);
}

std::string SmProfile::name() const {
  if (!opensm) return is_vendors ? "nvidia" : "none";
  const bool needs_mark = is_vendors && (*opensm)[0] <= upstream_major;
  return "opensm-" + version_text(*opensm) + (needs_mark ? ".MLNX" : "");
}

SmProfile parse_sm_profile(std::string_view name) {
  constexpr std::string_view family = "opensm-";
  const std::string text = lower_case(trim(name));
  if (text == "none") return {};
  if (text == "nvidia") return any_of_nvidias;
  for (const SmProfile& sm : {profile_of_version(text), profile_of_banner(text)}) {
    if (sm.is_vendors) return sm;
  }
  if (text.starts_with(family)) {
    if (const SmProfile sm = profile_of_version(text.substr(family.size())); sm.opensm) return sm;
  }
  throw UsageError(
      fmt::format("--sm takes nvidia, none, or opensm-VERSION as in opensm-3.3.24, and not '{}'",
                  printable(name)));
}

SmProfile profile_of_banner(std::string_view banner) {
  banner = trim(banner);
  if (lower_case(take_word(banner)) != "opensm") return {};
  return profile_of_version(banner);
}

}  // namespace ibconform
