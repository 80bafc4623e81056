// The undo journal: each write, on disk before it is sent, so that a killed run can be undone.
// The format is in docs/reference/safety.md.
#pragma once

#include <map>

#include "harness/base/descriptor.h"
#include "harness/base/files.h"
#include "harness/sa/request.h"

namespace ibconform {

struct JournalContent {
  Guid port{};
  uint32_t run_tag = 0;
  std::map<uint64_t, Request> open_writes;  // By entry number.
};

JournalContent parse_journal(const TextFile& file);

// One run's journal, locked for as long as this lives.
class Journal {
 public:
  static Journal create(const std::string& folder, Guid port, uint32_t run_tag);
  // The journals of this user's dead runs on `port`. Says in `notes` which it passed over.
  static std::vector<Journal> abandoned(const std::string& folder, Guid port, uint32_t own_tag,
                                        std::vector<std::string>& notes);

  Journal(Journal&&) noexcept = default;
  // Deletes the file if nothing in it is left to undo.
  ~Journal();

  const JournalContent& content() const { return content_; }
  // Returns the entry's number. Secrets are left out.
  uint64_t open_entry(const Request& write);
  void close_entry(uint64_t number);

 private:
  Journal(std::string path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  static std::optional<Journal> adopt(const std::string& path, Guid port);
  void append(const std::string& line);
  void drop_torn_line(const std::string& content);

  std::string path_;
  Descriptor descriptor_;
  bool ours_ = false;
  JournalContent content_;
  uint64_t next_number_ = 1;
};

}  // namespace ibconform
