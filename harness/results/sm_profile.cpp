#include "harness/results/sm_profile.h"

#include <fmt/core.h>

#include <charconv>

#include "harness/base/errors.h"
#include "harness/base/text.h"

namespace ibconform {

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

std::string SmProfile::name() const { return opensm ? "opensm-" + version_text(*opensm) : "none"; }

SmProfile parse_sm_profile(std::string_view name) {
  constexpr std::string_view family = "opensm-";
  const std::string text = lower_case(trim(name));
  if (text == "none") return {};
  if (text.starts_with(family)) {
    if (const auto version = parse_opensm_version(text.substr(family.size()))) return {version};
  }
  throw UsageError(fmt::format(
      "--sm takes none, or opensm-VERSION as in opensm-3.3.24, and not '{}'", printable(name)));
}

SmProfile profile_of_banner(std::string_view banner) {
  banner = trim(banner);
  if (lower_case(take_word(banner)) != "opensm") return {};
  return {parse_opensm_version(banner)};
}

}  // namespace ibconform
