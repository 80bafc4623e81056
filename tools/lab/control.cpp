#include "tools/lab/control.h"

#include <cstdlib>
#include <fstream>

#include "harness/base/errors.h"
#include "harness/base/text.h"
#include "tools/lab/process/protocol.h"

namespace ibconform::lab {

bool inside_lab() { return std::getenv(folder_variable) != nullptr; }

std::optional<SpareHost> spare_host() {
  if (!inside_lab()) return std::nullopt;
  std::string guid;
  std::ifstream(std::string(std::getenv(folder_variable)) + "/spare") >> guid;
  const auto number = parse_hex(guid);
  return number ? std::optional(SpareHost{guid, *number}) : std::nullopt;
}

std::string control(const std::vector<std::string>& words, bool wait) {
  if (!inside_lab()) throw UsageError("lab-control works only inside `ibconform lab`");
  std::string request;
  for (const std::string& word : words) {
    if (word.find('\0') != std::string::npos) throw UsageError("the file holds a zero byte");
    request += word + '\0';
  }
  const Descriptor lab = connect_to(std::getenv(folder_variable), control_socket);
  const auto answer = ask(lab.get(), Op::control, wait ? 1 : 0, request);
  if (!answer) throw CouldNotTest("the lab is no longer running");
  const auto status = static_cast<ExitStatus>(answer->value);
  if (status == ExitStatus::bad_usage) throw UsageError(answer->payload);
  if (status != ExitStatus::clean) throw CouldNotTest(answer->payload);
  return answer->payload;
}

}  // namespace ibconform::lab
