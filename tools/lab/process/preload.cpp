#include "tools/lab/process/preload.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>

#include "harness/base/errors.h"

namespace ibconform::lab {
namespace {

// What LD_PRELOAD was before the program started itself again.
constexpr const char* outer_variable = "IBCONFORM_LAB_OUTER_PRELOAD";

[[noreturn]] void refuse(const Path& shim) {
  throw CouldNotTest("the lab will not start without its preload library, " + shim.string());
}

}  // namespace

Path find_shim() {
  const Path folder = own_program().parent_path();
  for (const Path& shim : {folder / shim_name, folder / "../lib/ibconform" / shim_name}) {
    if (exists(shim)) return canonical(shim);
  }
  refuse(folder / shim_name);
}

void preload_shim() {
  const Path shim = find_shim();
  if (const char* outer = std::getenv(outer_variable)) {
    if (dlopen(shim.c_str(), RTLD_LAZY | RTLD_NOLOAD) == nullptr) refuse(shim);
    setenv("LD_PRELOAD", outer, 1);
    unsetenv(outer_variable);
    return;
  }
  const char* others = std::getenv("LD_PRELOAD");
  setenv(outer_variable, others != nullptr ? others : "", 1);
  // By descriptor, as the list cannot hold a path with a space or a colon.
  const std::string library = fmt::format("/proc/self/fd/{}", open(shim.c_str(), O_RDONLY));
  setenv("LD_PRELOAD", extended("LD_PRELOAD", library, false).c_str(), 1);
  std::vector<std::string> arguments;
  std::ifstream command_line("/proc/self/cmdline");
  for (std::string word; std::getline(command_line, word, '\0');) arguments.push_back(word);
  arguments.at(0) = own_program();
  replace_with(arguments);
}

}  // namespace ibconform::lab
