#include "tools/lab/process/scratch.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>
#include <vector>

#include "harness/base/descriptor.h"
#include "harness/base/errors.h"

namespace ibconform::lab {
namespace {

namespace fs = std::filesystem;

// It differs from host to host, as a lock on a shared file system may not be seen by the others.
std::string scratch_prefix() {
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  return fmt::format("ibconform-{:08x}-", static_cast<uint32_t>(std::hash<std::string>()(host)));
}

Descriptor locked_folder(const fs::path& path) {
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status {};
  const bool is_ours = folder && fstat(folder.get(), &status) == 0 && status.st_uid == geteuid();
  return is_ours && flock(folder.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(folder) : Descriptor();
}

// What is left when the sweeper was killed too. A new folder is empty until it has been locked.
void remove_abandoned(const fs::path& parent) {
  const std::string prefix = scratch_prefix();
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(parent, error)) {
    const fs::path& path = entry.path();
    if (!path.filename().string().starts_with(prefix) || fs::is_empty(path, error)) continue;
    if (const Descriptor lock = locked_folder(path)) fs::remove_all(path, error);
  }
}

// closefrom() came with glibc 2.34, and the portable build is for 2.28.
void close_all_but_standard_input() {
  std::vector<int> descriptors;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc/self/fd"))
    descriptors.push_back(std::stoi(entry.path().filename()));
  std::erase(descriptors, STDIN_FILENO);
  for (const int each : descriptors) close(each);
}

// It waits, in a session of its own, until every process that holds the other end is gone.
[[noreturn]] void sweep_in_the_end(int lifeline, const fs::path& path) {
  setsid();
  prctl(PR_SET_NAME, "lab-sweeper");
  for (const int each : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) std::signal(each, SIG_IGN);
  dup2(lifeline, STDIN_FILENO);
  close_all_but_standard_input();
  for (char nothing = 0; read(STDIN_FILENO, &nothing, 1) < 0 && errno == EINTR;) continue;
  // An SM that has not yet died may still add a file.
  std::error_code error;
  for (int tries = 0; tries < 100 && fs::exists(path, error); ++tries) {
    fs::remove_all(path, error);
    if (error) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  _exit(0);
}

class Scratch {
 public:
  Scratch() {
    std::error_code error;
    const fs::path parent = fs::absolute(fs::temp_directory_path(error), error);
    if (parent.empty()) throw CouldNotTest("the lab needs a folder for its files: see TMPDIR");
    remove_abandoned(parent);
    std::string name = parent / (scratch_prefix() + "XXXXXX");
    if (mkdtemp(name.data()) == nullptr) {
      throw CouldNotTest(fmt::format("cannot make {}: {}", name, strerror(errno)));
    }
    path = name;
    lock_ = locked_folder(path);
    start_sweeper();
  }
  Scratch(const Scratch&) = delete;

  ~Scratch() {
    if (getpid() != owner_) return;
    std::error_code error;
    fs::remove_all(path, error);
    if (waitpid(sweeper_, nullptr, WNOHANG) != 0) return;
    kill(sweeper_, SIGKILL);
    waitpid(sweeper_, nullptr, 0);
  }

  fs::path path;

 private:
  void start_sweeper() {
    int ends[2] = {-1, -1};
    std::fflush(nullptr);
    if (pipe2(ends, O_CLOEXEC) == 0) sweeper_ = fork();
    const int failure = errno;
    const Descriptor their_end(ends[0]);
    lifeline_ = Descriptor(ends[1]);
    if (sweeper_ == 0) sweep_in_the_end(ends[0], path);
    if (sweeper_ > 0) return;
    rmdir(path.c_str());
    throw CouldNotTest(fmt::format("cannot start a process: {}", strerror(failure)));
  }

  pid_t owner_ = getpid();
  pid_t sweeper_ = -1;
  Descriptor lock_;
  Descriptor lifeline_;
};

}  // namespace

const fs::path& scratch_folder() {
  static const Scratch scratch;
  return scratch.path;
}

}  // namespace ibconform::lab
