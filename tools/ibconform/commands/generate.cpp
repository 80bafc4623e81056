#include <cstdio>

#include "harness/base/files.h"
#include "tools/ibconform/cli/manual.h"
#include "tools/ibconform/osmtest/osmtest.h"

namespace ibconform {
namespace {

struct Generate {
  std::string kind;
  std::string output;

  void declare(Flags& flags) {
    flags.add("kind", kind, "What to print").one_of({"man", "bash", "zsh"}).required();
    flags.add("-o,--output", output, "Write it to a file").output();
  }

  std::string text() const {
    if (kind == "man") return man_page(osmtest_flags);
    return kind == "bash" ? bash_completion() : zsh_completion();
  }

  ExitStatus operator()() const {
    if (output.empty()) {
      std::fputs(text().c_str(), stdout);
    } else {
      write_file(output, text());
    }
    return ExitStatus::clean;
  }
};

const CommandRegistration generate_command({"generate",
                                            "Print the man page or a shell's completions",
                                            "  source <(ibconform generate bash)\n"
                                            "  ibconform generate man | man -l -",
                                            action_of<Generate>, Job::upkeep});

}  // namespace
}  // namespace ibconform
