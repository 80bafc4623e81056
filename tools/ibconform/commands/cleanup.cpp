#include <fmt/core.h>

#include <filesystem>

#include "tools/ibconform/cli/connection.h"

namespace ibconform {
namespace {

// A mistyped folder must not pass for one with nothing to undo.
void require_readable_folder(const std::string& folder) {
  std::error_code error;
  const std::filesystem::directory_iterator entries(folder, error);
  if (!error) return;
  throw UsageError(fmt::format("cannot read the journal folder {}: {}", folder, error.message()));
}

ExitStatus clean_up(const ConnectionFlags& connection) {
  if (!connection.journal_folder.empty()) require_readable_folder(connection.journal_folder);
  const auto session = connection.open(Level::write);
  fmt::print("{}\n", session->describe());
  const Client::Recovery recovery = session->client.recover();
  for (const std::string& removed : recovery.removed) fmt::print("Removed {}\n", removed);
  for (const std::string& left : recovery.left) fmt::print("Could not remove {}\n", left);
  for (const std::string& note : recovery.notes) fmt::print("Left alone: {}\n", note);
  if (recovery.removed.empty() && recovery.left.empty())
    fmt::print("Nothing to undo on this port.\n");
  return recovery.left.empty() ? ExitStatus::clean : ExitStatus::could_not_test;
}

const CommandRegistration cleanup_command({
    .name = "cleanup",
    .summary = "Undo what a killed run left on the SA",
    .example = "  ibconform cleanup --smkey-file key",
    .declare = [](Flags& flags) -> Action {
      auto connection = std::make_shared<ConnectionFlags>();
      connection->declare(flags);
      connection->declare_writing(flags);
      return [connection] { return clean_up(*connection); };
    },
    .job = Job::upkeep,
});

}  // namespace
}  // namespace ibconform
