#include "tools/lab/sm/banner.h"

#include <fstream>

#include "harness/base/text.h"
#include "tools/lab/process/folder.h"
#include "tools/lab/process/preload.h"
#include "tools/lab/process/protocol.h"
#include "tools/lab/sm/remarks.h"
#include "tools/lab/sm/subnet_manager.h"

namespace ibconform::lab {

std::string banner_of_program(const std::string& path) {
  const OpensmInstall opensm = find_opensm(path);
  hide_real_adapters();
  const Folder folder("");
  const Descriptor output = open_log(folder / "said");
  Launch launch{.arguments = {opensm.program, "--version"},
                .server_folder = folder.path(),
                .output = output.get(),
                .errors = output.get()};
  opensm.link_libraries(folder / "lib", launch);
  run_to_end(launch);
  return banner_in(peek_text_file(folder / "said", mebibyte).content);
}

std::string banner_of_lab_sm() {
  const char* folder = std::getenv(folder_variable);
  if (folder == nullptr) return "";
  // The master's command line ends with its options file, which is named as its log is.
  std::string pid;
  std::ifstream(Path(folder) / "sm.pid") >> pid;
  std::ifstream command_line("/proc/" + pid + "/cmdline");
  Path options = "sm.conf";
  for (std::string word; std::getline(command_line, word, '\0');) {
    if (word.ends_with(".conf")) options = word;
  }
  // The log goes on through restarts, and the program may have changed at any of them.
  std::ifstream log(folder / options.replace_extension(".log"));
  std::string banner;
  for (std::string line; std::getline(log, line);) {
    if (line.find("0x03 -> OpenSM ") == line.npos) continue;
    banner = version_in(remarks_in(line));
  }
  return banner;
}

}  // namespace ibconform::lab
