#include "tools/lab/sm/banner.h"

#include <fmt/core.h>

#include <fstream>

#include "harness/base/text.h"
#include "tools/lab/process/folder.h"
#include "tools/lab/process/preload.h"
#include "tools/lab/sm/subnet_manager.h"

namespace ibconform::lab {

std::string banner_of_program(const std::string& path, std::string_view flag) {
  const OpensmInstall opensm = find_opensm(path, flag);
  hide_real_adapters();
  const Folder folder("");
  const Descriptor output = open_log(folder / "said");
  Launch launch{.arguments = {opensm.program, "--version"},
                .server_folder = folder.path(),
                .output = output.get(),
                .errors = output.get()};
  opensm.link_libraries(folder / "lib", launch);
  run_to_end(launch);
  std::ifstream said(folder / "said");
  for (std::string line; std::getline(said, line);) {
    if (line.starts_with("OpenSM ")) return printable(trim(line));
  }
  throw UsageError(fmt::format("{}: {} is not OpenSM, to judge by its --version{}", flag,
                               opensm.program.string(), tail_of(folder / "said")));
}

}  // namespace ibconform::lab
