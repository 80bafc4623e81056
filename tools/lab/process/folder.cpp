#include "tools/lab/process/folder.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdlib>
#include <cstring>

#include "harness/base/errors.h"
#include "harness/base/file_roles.h"
#include "tools/lab/process/scratch.h"
#include "tools/lab/process/trouble.h"

namespace ibconform::lab {

namespace fs = std::filesystem;

Folder::Folder(const std::string& keep) {
  if (!keep.empty()) {
    keep_ = fs::absolute(keep);
    std::error_code error;
    // Private, because the SM's configuration holds its keys.
    mkdir(keep_.c_str(), 0700);
    if (!is_directory(keep_, error) || !fs::is_empty(keep_, error)) {
      throw UsageError(fmt::format("--keep: {} must be an empty folder, or a new one", keep));
    }
  }
  std::string name = scratch_folder() / "ibconform-lab-XXXXXX";
  if (name.find_first_of(" :") != std::string::npos) {
    throw UsageError("the lab cannot preload from a TMPDIR with a space or a colon in its name");
  }
  if (mkdtemp(name.data()) == nullptr) {
    throw CouldNotTest(fmt::format("cannot make {}: {}", name, strerror(errno)));
  }
  path_ = name;
}

Folder::~Folder() {
  kill_descendants();
  try_the_machine();  // Before the space is given back.
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(path_, error)) {
    const bool only_for_running = entry.is_socket(error) || entry.path().filename() == "bin";
    if (keep_.empty() || only_for_running) continue;
    Path copy = keep_ / entry.path().filename();
    // A report that is due in the same folder would replace it.
    while (is_reserved_output(copy)) copy = keep_ / ("lab-" + copy.filename().string());
    fs::copy(entry.path(), copy, fs::copy_options::recursive | fs::copy_options::skip_symlinks,
             error);
    if (error) note_lost_output(fmt::format("cannot keep {}: {}", copy.string(), error.message()));
  }
  remove_all(path_, error);
}

}  // namespace ibconform::lab
