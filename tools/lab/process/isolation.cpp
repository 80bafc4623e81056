#include <fmt/core.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <vector>

#include "harness/base/errors.h"
#include "tools/lab/process/preload.h"

namespace ibconform::lab {
namespace {

bool write_to(const char* path, const std::string& text) {
  return static_cast<bool>(std::ofstream(path) << text << std::flush);
}

bool enter_mount_namespace() {
  const std::string user = fmt::format("{0} {0} 1", geteuid());
  const std::string group = fmt::format("{0} {0} 1", getegid());
  // Root needs no user namespace, and would lose its access to other users' files in one.
  const bool entered =
      unshare(CLONE_NEWNS) == 0 ||
      (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_to("/proc/self/setgroups", "deny") &&
       write_to("/proc/self/uid_map", user) && write_to("/proc/self/gid_map", group));
  return entered && mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

}  // namespace

void hide_real_adapters() {
  std::vector<const char*> present;
  bool any_device = false;
  for (const char* folder :
       {"/dev/infiniband", "/sys/class/infiniband", "/sys/class/infiniband_mad"}) {
    std::error_code error;
    const bool empty = std::filesystem::is_empty(folder, error);
    if (error == std::errc::no_such_file_or_directory) continue;
    present.push_back(folder);
    // A folder that cannot be listed may still hold a device that can be opened.
    any_device = any_device || !empty;
  }
  if (present.empty()) return;
  bool hidden = enter_mount_namespace();
  for (const char* folder : present) {
    hidden = hidden && mount("none", folder, "tmpfs", MS_RDONLY | MS_NODEV, nullptr) == 0;
  }
  if (hidden || !any_device) return;
  throw CouldNotTest(fmt::format(
      "this machine has InfiniBand devices in {}, and the lab cannot hide them ({})\n"
      "It will not start, because its SM could reach a real fabric. Allow unprivileged user "
      "namespaces, or use a machine or container without adapters.",
      present.front(), strerror(errno)));
}

}  // namespace ibconform::lab
