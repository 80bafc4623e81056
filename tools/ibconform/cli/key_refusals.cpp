#include "tools/ibconform/cli/key_refusals.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <fstream>

#include "harness/base/text.h"
#include "harness/sa/client.h"

namespace ibconform {
namespace {

// After each refusal but the last. An answer may have been lost, or the SM's key be put right.
constexpr std::array<std::chrono::seconds, 4> pauses_after_refusals = {
    std::chrono::seconds(10), std::chrono::minutes(10), std::chrono::hours(1),
    std::chrono::hours(24)};

}  // namespace

std::optional<std::string> version_of_file(const std::string& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
  return fmt::format("inode {} changed at {}.{:09}", file.st_ino, file.st_ctim.tv_sec,
                     file.st_ctim.tv_nsec);
}

KeyRefusals::KeyRefusals(const std::string& key_file, const std::string& folder,
                         const LocalPort& port)
    : key_file_(key_file) {
  const auto version = version_of_file(key_file);
  if (!version || folder.empty()) return;
  std::error_code ignored;
  const size_t name = hash_value(std::filesystem::absolute(key_file, ignored));
  notes_ = fmt::format("{}/refused-key-{}-{:x}", folder, to_text(port.gid.guid), name);
  line_ = fmt::format("{} was refused by LID {}", *version, to_text(port.sm_lid));
}

size_t KeyRefusals::count() const {
  std::ifstream notes(notes_);
  size_t refusals = 0;
  for (std::string line; std::getline(notes, line) && line == line_;) ++refusals;
  return refusals;
}

void KeyRefusals::require_a_try_left() const {
  const size_t refusals = count();
  if (refusals == 0) return;
  std::error_code ignored;
  const auto age = std::filesystem::file_time_type::clock::now() -
                   std::filesystem::last_write_time(notes_, ignored);
  if (refusals <= pauses_after_refusals.size() && age >= pauses_after_refusals.at(refusals - 1))
    return;
  throw KeyProblem(fmt::format(
      "the key is probably wrong, and was not sent, after {} by the SA.\n"
      "Put the SM's sa_key in {}. If that is what it holds, touch the file and run again.",
      count_of(refusals, "refusal"), printable(key_file_)));
}

void KeyRefusals::note_refusal() const {
  if (notes_.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(notes_.parent_path(), ignored);
  std::ofstream(notes_, count() > 0 ? std::ios::app : std::ios::trunc) << line_ << '\n';
}

void KeyRefusals::forget() const {
  std::error_code ignored;
  if (!notes_.empty()) std::filesystem::remove(notes_, ignored);
}

}  // namespace ibconform
