// OpenSM writes its real key into its log for each wrong one. So that a service which starts again
// and again does not go on causing that, the refusals of a key file are remembered between runs.
// Only the file's inode and time are kept, and nothing of the key.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "harness/transport/mad_port.h"

namespace ibconform {

// Differs after any change to the file, even a touch. Nothing unless it is a regular file.
std::optional<std::string> version_of_file(const std::string& path);

class KeyRefusals {
 public:
  // Remembers nothing if the file or the folder is empty, or the folder cannot be written.
  KeyRefusals(const std::string& key_file, const std::string& folder, const LocalPort& port);

  // Throws KeyProblem if this SM has refused this version of the file too lately, or too often.
  void require_a_try_left() const;
  void note_refusal() const;
  void forget() const;

 private:
  size_t count() const;

  std::string key_file_;
  std::filesystem::path notes_;  // A line for each refusal.
  std::string line_;
};

}  // namespace ibconform
