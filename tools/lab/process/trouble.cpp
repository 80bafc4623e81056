#include "tools/lab/process/trouble.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstring>
#include <future>
#include <mutex>
#include <vector>

#include "harness/base/descriptor.h"
#include "tools/lab/process/scratch.h"

namespace ibconform::lab {
namespace {

std::mutex trouble_mutex;
std::string first_trouble;

void note_full_disk(const std::string& detail) {
  note_trouble(fmt::format("the disk that holds {} is full ({}): free some space, or set TMPDIR",
                           scratch_folder().parent_path().string(), detail));
}

// With a margin, as a write that fails gives its space back, and OpenSM says nothing of it.
void look_at_the_disk() {
  constexpr uint64_t least_bytes = 128 * 1024;
  constexpr uint64_t least_files = 8;
  struct statvfs disk {};
  if (statvfs(scratch_folder().c_str(), &disk) != 0) {
    if (errno == ENOENT) note_trouble(scratch_folder().string() + " has been removed");
    return;
  }
  const uint64_t bytes = (geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
  if (disk.f_blocks > 0 && bytes < least_bytes) note_full_disk(fmt::format("{} bytes left", bytes));
  if (disk.f_files > 0 && disk.f_favail < least_files) note_full_disk("no inodes left");
}

void look_at_descriptors() {
  constexpr size_t least_free = 8;
  std::vector<Descriptor> taken;
  while (taken.size() < least_free) {
    if (taken.emplace_back(open("/", O_PATH | O_CLOEXEC))) continue;
    return note_trouble(
        fmt::format("it is out of file descriptors ({}): raise `ulimit -n`", strerror(errno)));
  }
}

// A quota shows only when it is met.
void try_to_write() {
  const Descriptor file(open(scratch_folder().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
  const bool written = file && write(file.get(), "probe", 1) == 1;
  if (!written && (errno == ENOSPC || errno == EDQUOT)) note_full_disk(strerror(errno));
}

// OpenSM starts one for each core, and some more.
void try_to_start_threads() {
  const size_t wanted = std::thread::hardware_concurrency() + 10;
  std::vector<std::future<void>> threads;
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  try {
    while (threads.size() < wanted) {
      threads.push_back(std::async(std::launch::async, [released] { released.wait(); }));
    }
  } catch (const std::system_error& error) {
    note_trouble(fmt::format("it is out of processes ({}): raise `ulimit -u`, or run less at once",
                             error.what()));
  }
  release.set_value();
}

void throw_noted_trouble() {
  const std::lock_guard lock(trouble_mutex);
  if (first_trouble.empty()) return;
  throw LabTrouble("the lab is in trouble, which says nothing of the SM: " + first_trouble);
}

}  // namespace

void note_trouble(const std::string& problem) {
  const std::lock_guard lock(trouble_mutex);
  if (first_trouble.empty()) first_trouble = problem;
}

void require_no_trouble() {
  look_at_the_disk();
  look_at_descriptors();
  throw_noted_trouble();
}

void try_the_machine() {
  look_at_the_disk();
  look_at_descriptors();
  try_to_write();
  try_to_start_threads();
}

void heeding_trouble(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception&) {
    throw_noted_trouble();
    throw;
  }
  throw_noted_trouble();
}

}  // namespace ibconform::lab
