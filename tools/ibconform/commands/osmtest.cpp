#include "tools/ibconform/osmtest/osmtest.h"

#include <memory>

#include "tools/ibconform/cli/command.h"

namespace ibconform {
namespace {

Action declare_osmtest(Flags& flags) {
  const auto words = std::make_shared<std::vector<std::string>>();
  flags.take_unparsed(*words);
  return [words] { return osmtest(*words); };
}

const CommandRegistration osmtest_command(
    {"osmtest", "Run one of osmtest's flows, with its flags and its inventory file",
     "  ibconform osmtest -f c -i osmtest.dat\n"
     "  ibconform osmtest -f v -i osmtest.dat --smkey-file key",
     declare_osmtest});

}  // namespace
}  // namespace ibconform
