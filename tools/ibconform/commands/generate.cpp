#include <cstdio>
#include <memory>

#include "harness/base/files.h"
#include "tools/ibconform/cli/command.h"
#include "tools/ibconform/cli/manual.h"
#include "tools/ibconform/osmtest/arguments.h"

namespace ibconform {
namespace {

struct Generate {
  std::string kind;
  std::string output;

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

Action declare_generate(Flags& flags) {
  const auto generate = std::make_shared<Generate>();
  flags.add("kind", generate->kind, "What to print").one_of({"man", "bash", "zsh"}).required();
  flags.add("-o,--output", generate->output, "Write it to a file").output();
  return [generate] { return (*generate)(); };
}

const CommandRegistration generate_command({"generate",
                                            "Print the man page or a shell's completions",
                                            "  source <(ibconform generate bash)\n"
                                            "  ibconform generate man | man -l -",
                                            declare_generate, Job::upkeep});

}  // namespace
}  // namespace ibconform
