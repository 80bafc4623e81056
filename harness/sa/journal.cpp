#include "harness/sa/journal.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <sstream>
#include <utility>

#include "harness/base/text.h"

namespace ibconform {
namespace {

constexpr std::string_view format_name = "ibconform-journal";
constexpr uint64_t format_version = 1;
constexpr size_t largest_journal = 64 * mebibyte;

std::string file_prefix(Guid port) { return fmt::format("undo-{:016x}-", raw(port)); }

std::string file_name(Guid port, uint32_t run_tag) {
  return fmt::format("{}{:08x}.journal", file_prefix(port), run_tag);
}

std::vector<std::string> words_of(std::string_view line) {
  std::istringstream stream(lower_case(line));
  std::vector<std::string> words;
  for (std::string word; words.size() < 6 && stream >> word;) words.push_back(word);
  return words;
}

uint64_t number_at(const TextFile& file, const Line& line, const std::string& word) {
  const auto number = parse_number(word);
  if (!number) throw file.error_at(line.number, "expected a number");
  return *number;
}

Request parse_write(const TextFile& file, const Line& line, const std::vector<std::string>& words) {
  const Layout* layout = layout_of(static_cast<uint16_t>(number_at(file, line, words[2])));
  if (layout != &McMemberRecord::layout && layout != &ServiceRecord::layout &&
      layout != &InformInfo::layout && layout != &GuidInfoRecord::layout) {
    throw file.error_at(line.number, "not an attribute that can be written");
  }
  if (words[4].size() != layout->size * 2) {
    throw file.error_at(line.number, "the record has the wrong length");
  }
  Request write{Method::set, layout, {}, number_at(file, line, words[3])};
  for (size_t at = 0; at < words[4].size(); at += 2) {
    write.payload.push_back(number_at(file, line, "0x" + words[4].substr(at, 2)));
  }
  return write;
}

UsageError failure(const std::string& path) {
  return UsageError(
      fmt::format("cannot write the undo journal {}: {}; choose a folder with --journal", path,
                  std::strerror(errno)));
}

}  // namespace

JournalContent parse_journal(const TextFile& file) {
  std::vector<Line> lines = file.lines();
  const auto header = lines.empty() ? std::vector<std::string>() : words_of(lines[0].text);
  if (header.size() < 2 || header[0] != format_name) throw file.error_at(1, "not an undo journal");
  if (number_at(file, lines[0], header[1]) != format_version || header.size() != 4) {
    throw file.error_at(lines[0].number, "a journal of another version; use a newer ibconform");
  }
  JournalContent content{Guid{number_at(file, lines[0], header[2])},
                         static_cast<uint32_t>(number_at(file, lines[0], header[3]))};
  for (size_t index = 1; index < lines.size(); ++index) {
    const Line& line = lines[index];
    // A line without its full stop was cut off as it was written, so its request never left.
    if (index + 1 == lines.size() && !line.text.ends_with('.')) break;
    const auto words = words_of(line.text);
    if (words.size() == 6 && words[0] == "write") {
      content.open_writes.insert_or_assign(number_at(file, line, words[1]),
                                           parse_write(file, line, words));
    } else if (words.size() == 3 && words[0] == "undone") {
      content.open_writes.erase(number_at(file, line, words[1]));
    } else {
      throw file.error_at(line.number, "expected `write` or `undone`");
    }
  }
  return content;
}

Journal Journal::create(const std::string& folder, Guid port, uint32_t run_tag) {
  std::error_code ignored;  // Opening the file reports it.
  std::filesystem::create_directories(folder, ignored);
  const std::string path = folder + '/' + file_name(port, run_tag);
  const int descriptor =
      open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0) throw failure(path);
  Journal journal(path, descriptor);
  journal.ours_ = true;
  journal.content_ = {port, run_tag};
  // Locked before it has a header: others pass over an empty journal.
  if (flock(descriptor, LOCK_EX) != 0) throw failure(path);
  journal.append(
      fmt::format("{} {} {} {:#010x}", format_name, format_version, to_text(port), run_tag));
  return journal;
}

// Others may write to the folder, so only a plain file that nobody else could have written counts.
std::optional<Journal> Journal::adopt(const std::string& path, Guid port) {
  Journal journal(path,
                  open(path.c_str(), O_RDWR | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status {};
  if (!journal.descriptor_ && errno == ENOENT) return std::nullopt;
  if (fstat(journal.descriptor_.get(), &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw UsageError(path + ": not a private file of this user");
  }
  if (status.st_size == 0) return std::nullopt;
  if (flock(journal.descriptor_.get(), LOCK_EX | LOCK_NB) != 0) {
    throw UsageError(path + ": its run is still in progress");
  }
  TextFile file =
      read_text_file(fmt::format("/proc/self/fd/{}", journal.descriptor_.get()), largest_journal);
  file.path = path;
  journal.content_ = parse_journal(file);
  if (journal.content_.port != port) throw UsageError(path + ": it belongs to another port");
  journal.ours_ = true;
  if (!file.content.ends_with('\n')) journal.drop_torn_line(file.content);
  return journal;
}

void Journal::drop_torn_line(const std::string& content) {
  const size_t start = content.find_last_of('\n') + 1;
  if (start == 0 || trim(content).ends_with('.')) return append("");
  const off_t kept =
      lseek(descriptor_.get(), 0, SEEK_END) - static_cast<off_t>(content.size() - start);
  if (ftruncate(descriptor_.get(), kept) != 0) throw failure(path_);
}

std::vector<Journal> Journal::abandoned(const std::string& folder, Guid port, uint32_t own_tag,
                                        std::vector<std::string>& notes) {
  std::vector<Journal> journals;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    if (!glob_matches(file_prefix(port) + "*.journal", entry.path().filename())) continue;
    if (entry.path().filename() == file_name(port, own_tag)) continue;
    try {
      if (auto journal = adopt(entry.path(), port)) journals.push_back(std::move(*journal));
    } catch (const UsageError& reason) {
      notes.push_back(printable(reason.what()));
    }
  }
  return journals;
}

Journal::~Journal() {
  if (descriptor_ && ours_ && content_.open_writes.empty()) unlink(path_.c_str());
}

void Journal::append(const std::string& line) {
  const std::string text = line + '\n';
  if (write(descriptor_.get(), text.data(), text.size()) != static_cast<ssize_t>(text.size())) {
    throw failure(path_);
  }
}

uint64_t Journal::open_entry(const Request& write) {
  Request blanked = write;
  blanked.layout->blank_secrets(blanked.payload);
  append(fmt::format("write {} {:#x} {:#x} {} .", next_number_, blanked.layout->attribute,
                     blanked.mask, to_hex(blanked.payload)));
  content_.open_writes.emplace(next_number_, std::move(blanked));
  return next_number_++;
}

void Journal::close_entry(uint64_t number) {
  content_.open_writes.erase(number);
  append(fmt::format("undone {} .", number));
}

}  // namespace ibconform
