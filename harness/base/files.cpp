#include "harness/base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <random>

#include "harness/base/file_roles.h"
#include "harness/base/known_files.h"
#include "harness/base/standard_input.h"
#include "harness/base/text.h"

namespace ibconform {
namespace {

struct Close {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using Stream = std::unique_ptr<std::FILE, Close>;

UsageError failure(std::string_view action, const std::string& path) {
  return UsageError(fmt::format("cannot {} {}: {}", action, path, std::strerror(errno)));
}

UsageError too_large(const std::string& path, size_t max_bytes) {
  return UsageError(fmt::format("{}: larger than the limit of {} MiB", path, max_bytes / mebibyte));
}

// All of it, or some more than `max_bytes`.
std::string content_of(const std::string& path, size_t max_bytes) {
  const Stream stream(std::fopen(path.c_str(), "rbe"));
  struct stat status {};
  if (!stream || fstat(fileno(stream.get()), &status) != 0) throw failure("read", path);
  if (static_cast<size_t>(status.st_size) > max_bytes) throw too_large(path, max_bytes);

  std::string content;
  content.reserve(status.st_size);
  for (std::array<char, 65536> block{}; content.size() <= max_bytes && !std::feof(stream.get());) {
    content.append(block.data(), std::fread(block.data(), 1, block.size(), stream.get()));
    if (std::ferror(stream.get())) throw failure("read", path);
  }
  return content;
}

TextFile raw_file(const std::string& path, size_t max_bytes) {
  TextFile file = is_standard_input(path)
                      ? TextFile{std::string(standard_input_name), read_standard_input(max_bytes)}
                      : TextFile{path, content_of(path, max_bytes)};
  if (file.content.size() > max_bytes) throw too_large(file.path, max_bytes);
  return file;
}

TextFile unless_unreadable(TextFile file) {
  refuse_packed(file);
  if (file.content.starts_with("\xff\xfe") || file.content.starts_with("\xfe\xff")) {
    throw file.error_at(1, "the file is UTF-16; save it as UTF-8");
  }
  return file;
}

// The kernel may refuse a link that we could follow by hand: a loop, or a stranger's in /tmp.
Destination permitted_destination(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 && errno != ENOENT) throw failure("write", path);
  if (S_ISDIR(status.st_mode)) {
    throw UsageError(fmt::format("cannot write {}: it is a folder", path));
  }
  return destination_of(path);
}

// Opening /dev/stdout anew would lose its position, and its being closed or read-only.
Stream open_stream(const Destination& place) {
  if (!place.descriptor) return Stream(std::fopen(place.path.c_str(), "abe"));
  std::fflush(stdout);
  const int copy = fcntl(*place.descriptor, F_DUPFD_CLOEXEC, 0);
  Stream stream(fdopen(copy, "wb"));
  if (!stream) {
    close(copy);
    errno = EBADF;
  }
  return stream;
}

std::string draft_name(const std::string& path) {
  return fmt::format("{}.{:08x}.tmp", path, std::random_device{}());
}

bool write_all(const Stream& stream, std::string_view content) {
  return stream && std::fwrite(content.data(), 1, content.size(), stream.get()) == content.size() &&
         std::fflush(stream.get()) == 0;
}

}  // namespace

std::vector<Line> TextFile::lines() const {
  std::vector<Line> found;
  std::string_view rest = content;
  for (size_t number = 1; !rest.empty(); ++number) {
    const std::string_view text = trim(take_line(rest));
    if (!text.empty() && text[0] != '#') found.push_back({number, text});
  }
  return found;
}

UsageError TextFile::error_at(size_t line, std::string_view problem) const {
  return UsageError(fmt::format("{}:{}: {}", path, line, problem));
}

TextFile read_text_file(const std::string& path, size_t max_bytes) {
  protect_input(path);
  return peek_text_file(path, max_bytes);
}

TextFile peek_text_file(const std::string& path, size_t max_bytes) {
  return as_text_file(raw_file(path, max_bytes));
}

TextFile as_text_file(TextFile raw) {
  TextFile file = unless_unreadable(std::move(raw));
  if (file.content.starts_with("\xef\xbb\xbf")) file.content.erase(0, 3);
  return file;
}

TextFile read_exact_file(const std::string& path, size_t max_bytes) {
  return unless_unreadable(read_raw_file(path, max_bytes));
}

TextFile read_raw_file(const std::string& path, size_t max_bytes) {
  protect_input(path);
  return raw_file(path, max_bytes);
}

void write_file(const std::string& path, std::string_view content) {
  require_no_input_at(path);
  const Destination place = permitted_destination(path);
  if (place.is_stream) {
    if (!write_all(open_stream(place), content)) throw failure("write", path);
    return;
  }
  const std::string draft = draft_name(place.path);
  const Stream stream(std::fopen(draft.c_str(), "wbxe"));
  if (!write_all(stream, content) || fsync(fileno(stream.get())) != 0 ||
      std::rename(draft.c_str(), place.path.c_str()) != 0) {
    const UsageError error = failure("write", path);
    unlink(draft.c_str());
    throw UsageError(error);
  }
}

void require_writable(const std::string& path) {
  reserve_output(path);
  const Destination place = permitted_destination(path);
  if (place.descriptor && !open_stream(place)) throw failure("write", path);
  if (place.is_stream) return;
  for (const char* console : {"/dev/stdout", "/dev/stderr"}) {
    if (std::error_code absent; std::filesystem::equivalent(path, console, absent)) {
      throw UsageError(
          fmt::format("writing {} would overwrite what {} sends there", path, console));
    }
  }
  const std::string draft = draft_name(place.path);
  if (!Stream(std::fopen(draft.c_str(), "wbxe"))) throw failure("write", path);
  unlink(draft.c_str());
}

}  // namespace ibconform
