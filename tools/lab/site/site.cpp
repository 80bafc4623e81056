#include "tools/lab/site/site.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <set>

#include "harness/base/file_roles.h"
#include "harness/base/known_files.h"
#include "harness/base/standard_input.h"

namespace ibconform::lab {
namespace {

// read_text_file would drop a byte-order mark, which OpenSM does not.
SiteFile read_exactly(const std::string& role, const std::string& path, size_t limit) {
  protect_input(path);
  SiteFile file{{path, ""}, role};
  if (is_standard_input(path)) {
    file.path = standard_input_name;
    file.content = read_standard_input(limit);
  } else {
    std::ifstream stream(path, std::ios::binary);
    for (std::array<char, 65536> block{}; stream && file.content.size() <= limit;) {
      stream.read(block.data(), block.size());
      file.content.append(block.data(), stream.gcount());
    }
    if (!stream.eof()) file.unreadable = std::strerror(errno);
  }
  if (file.content.size() > limit) {
    throw UsageError(
        fmt::format("{}: larger than the limit of {} MiB", file.path, limit / mebibyte));
  }
  return file;
}

SiteFile read_given(const std::string& role, const std::string& path, size_t limit) {
  SiteFile file = read_exactly(role, path, limit);
  if (!file.unreadable.empty()) {
    throw UsageError(fmt::format("cannot read {}: {}", path, file.unreadable));
  }
  refuse_packed(file);
  if (file.content.starts_with("\xff\xfe") || file.content.starts_with("\xfe\xff")) {
    throw file.error_at(1, "the file is UTF-16; save it as UTF-8");
  }
  return file;
}

}  // namespace

const SiteFile* Site::file(std::string_view role) const {
  const auto found = std::ranges::find(files, role, &SiteFile::role);
  return found == files.end() ? nullptr : &*found;
}

std::string Site::option(const std::string& name) const {
  const auto found = config.settings.find(name);
  return found == config.settings.end() || found->second == "(null)" ? "" : found->second;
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
    site.files.push_back(read_given(options_role, options, mebibyte));
    site.config = parse_sm_config(site.files.back(), std::filesystem::current_path());
  }
  if (!partitions.empty())
    site.files.push_back(read_given(partitions_role, partitions, 64 * mebibyte));
  for (const auto& [option, path] : site.config.settings) {
    if (!names_input_file(option) || site.option(option).empty()) continue;
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (!exists(status) && is_default_path(path)) continue;
    // OpenSM reads it again at every sweep, so a pipe will not do.
    if (is_other(status) && path != "/dev/null") {
      throw UsageError(fmt::format("{}: {} is not a regular file", options, path));
    }
    site.files.push_back(read_exactly(option, path, 1024 * mebibyte));
  }
  return site;
}

}  // namespace ibconform::lab
