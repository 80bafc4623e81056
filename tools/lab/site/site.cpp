#include "tools/lab/site/site.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <set>

namespace ibconform::lab {

const SiteFile* Site::file(std::string_view role) const {
  const auto found = std::ranges::find(files, role, &SiteFile::role);
  return found == files.end() ? nullptr : &*found;
}

bool is_default_path(const std::filesystem::path& path) {
  static const std::set<std::string> names{"qos-policy.conf", "prefix-routes.conf",
                                           "torus-2QoS.conf"};
  static const std::set<std::string> folders{"opensm", "rdma", "ofa"};
  return names.contains(path.filename()) && folders.contains(path.parent_path().filename()) &&
         path.parent_path().parent_path().filename() == "etc";
}

Site read_site(const std::string& options, const std::string& partitions) {
  Site site;
  if (!options.empty()) {
    site.files.push_back({read_exact_file(options, mebibyte), options_role});
    site.config = parse_sm_config(site.files.back(), std::filesystem::current_path());
  }
  if (!partitions.empty())
    site.files.push_back({read_exact_file(partitions, 64 * mebibyte), partitions_role});
  for (const auto& [option, path] : site.config.settings) {
    if (!names_input_file(option) || site.config.settings.text(option).empty()) continue;
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (!exists(status) && is_default_path(path)) continue;
    // OpenSM reads it again at every sweep, so a pipe will not do.
    if (is_other(status) && path != "/dev/null") {
      throw UsageError(fmt::format("{}: {} is not a regular file", options, path));
    }
    if (is_directory(status) || access(path.c_str(), R_OK) != 0) {
      site.files.push_back({{path}, option, std::strerror(is_directory(status) ? EISDIR : errno)});
    } else {
      site.files.push_back({read_exact_file(path, 1024 * mebibyte), option});
    }
  }
  return site;
}

}  // namespace ibconform::lab
