#include "harness/base/file_roles.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "harness/base/errors.h"
#include "harness/base/standard_input.h"
#include "harness/base/text.h"

namespace ibconform {
namespace {

namespace fs = std::filesystem;

struct Output {
  std::string name;
  Destination place;
};

struct Roles {
  std::mutex mutex;
  std::map<std::string, std::string> inputs;  // The names that they were given, by real path.
  std::vector<Output> outputs;
  std::set<std::string> lost;
};

Roles& roles() {
  static Roles all;
  return all;
}

// Files that do not exist yet have only their paths, and hard links only their inodes.
bool same_file(const std::string& one, const std::string& other) {
  std::error_code absent;
  return one == other || fs::equivalent(one, other, absent);
}

bool clash(const Destination& one, const Destination& other) {
  if (one.path == "/dev/null") return false;
  return one.is_stream && other.is_stream ? one.path == other.path
                                          : same_file(one.path, other.path);
}

UsageError overwrite(const std::string& output, const std::string& input) {
  return UsageError(fmt::format("writing {} would overwrite the input {}", output, input));
}

}  // namespace

Destination destination_of(const std::string& path) {
  constexpr int most_links = 40;
  std::error_code error;
  const fs::path descriptors = fs::canonical("/proc/self/fd", error);
  fs::path place = fs::absolute(path, error);
  for (int links = 0; links < most_links; ++links) {
    const fs::path folder = fs::canonical(place.parent_path(), error);
    if (error) break;
    place = folder / place.filename();
    const auto number = parse_number(place.filename().string());
    if (folder == descriptors && number && *number <= INT_MAX) {
      return {place, static_cast<int>(*number), true};
    }
    const fs::path target = fs::read_symlink(place, error);
    if (error) break;
    place = folder / target;
  }
  return {place, std::nullopt, fs::is_other(fs::status(place, error))};
}

void protect_input(const std::string& path) {
  if (is_standard_input(path)) return protect_input("/dev/stdin");
  std::error_code error;
  // A terminal or a pipe holds nothing to lose.
  if (path.empty() || fs::is_other(fs::status(path, error))) return;
  std::string place = fs::canonical(path, error);
  if (error) place = destination_of(path).path;

  const std::lock_guard lock(roles().mutex);
  roles().inputs.emplace(place, path);
  for (const Output& output : roles().outputs) {
    if (same_file(output.place.path, place)) throw overwrite(output.name, path);
  }
}

void require_no_input_at(const std::string& output) {
  const std::string place = destination_of(output).path;
  const std::lock_guard lock(roles().mutex);
  for (const auto& [input, name] : roles().inputs) {
    if (same_file(place, input)) throw overwrite(output, name);
  }
}

void reserve_output(const std::string& path) {
  require_no_input_at(path);
  const Destination place = destination_of(path);
  const std::lock_guard lock(roles().mutex);
  for (const Output& other : roles().outputs) {
    if (!clash(place, other.place)) continue;
    throw UsageError(
        other.name == path
            ? path + " is named for two outputs"
            : fmt::format("{} and {} are one file, named for two outputs", other.name, path));
  }
  roles().outputs.push_back({path, place});
}

bool is_reserved_output(const std::string& path) {
  const Destination place = destination_of(path);
  const std::lock_guard lock(roles().mutex);
  return std::ranges::any_of(roles().outputs,
                             [&](const Output& output) { return clash(place, output.place); });
}

std::FILE* console_beside(std::initializer_list<std::string> outputs) {
  const auto is_stdout = [](const std::string& path) {
    return !path.empty() && destination_of(path).descriptor == STDOUT_FILENO;
  };
  return std::ranges::any_of(outputs, is_stdout) ? stderr : stdout;
}

void note_lost_output(const std::string& problem) {
  const std::lock_guard lock(roles().mutex);
  roles().lost.insert(problem);
}

std::vector<std::string> lost_outputs() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    note_lost_output("cannot write standard output");
  }
  const std::lock_guard lock(roles().mutex);
  return {roles().lost.begin(), roles().lost.end()};
}

}  // namespace ibconform
