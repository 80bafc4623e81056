// Reading our JSON formats. Every failure is a UsageError that names the file and the place: the
// line for bad syntax, and a path as jq writes it, such as .nodes[3].guid, for bad content.
// No tree is built. The syntax is checked once, and a value is then only a place in the text.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory_resource>
#include <optional>
#include <utility>

#include "harness/base/files.h"

namespace ibconform {

class JsonFile;

// A value in a JsonFile, which must outlive it. Member names match in any letter case.
class JsonValue {
 public:
  JsonValue operator[](std::string_view member) const;
  // Nothing if the member is absent or null.
  std::optional<JsonValue> find(std::string_view member) const;
  std::vector<JsonValue> items() const;
  // The items of a member that may be absent.
  std::vector<JsonValue> items_of(std::string_view member) const;
  std::vector<std::pair<std::string_view, JsonValue>> members() const;
  // For files that people write, where a misspelt name must not go unnoticed.
  void allow_only(const std::vector<std::string_view>& members) const;

  bool is_text() const;
  std::string_view text() const;  // As it is in the file: not yet safe to print.
  bool boolean() const;
  double real() const;
  // A whole number, or text that holds one in decimal or after 0x.
  uint64_t number(uint64_t most = UINT64_MAX) const;
  // The position of this text among `names`, in any letter case.
  size_t one_of(const std::vector<std::string>& names) const;
  // The one of `values` whose to_text() this is.
  template <class T>
  T named(std::initializer_list<T> values) const {
    std::vector<std::string> names;
    for (const T value : values) names.push_back(to_text(value));
    return values.begin()[one_of(names)];
  }

  UsageError error(std::string_view problem) const;

 private:
  friend class JsonFile;
  JsonValue(const JsonFile& file, size_t start, uint32_t span)
      : file_(&file), start_(static_cast<uint32_t>(start)), span_(span) {}
  bool is_container() const { return first() == '{' || first() == '['; }
  char first() const;
  std::string_view source() const;  // Of anything but an array or an object.
  // Calls `visit` with the name, which is empty in an array, and the value of each child.
  template <class Visit>
  void each_child(Visit visit) const;
  const std::vector<std::pair<std::string_view, JsonValue>>& index() const;
  std::string path() const;
  UsageError expected(std::string_view what) const;

  const JsonFile* file_;
  uint32_t start_;
  uint32_t span_;  // Among the file's, for an array or an object.
};

// For one thread at a time.
class JsonFile {
 public:
  // With the size of the file, these bound the memory that reading it can take.
  static constexpr size_t max_depth = 32;
  static constexpr size_t max_values = 16'000'000;
  static constexpr size_t max_members = 200'000;  // Of an object that is read.
  static constexpr size_t max_items = 4'000'000;  // Of an array that is read.
  static constexpr size_t max_text = 4 * mebibyte;

  // The file must hold an object with this "format" and a "version" from 1 to `newest_version`.
  // It must outlive this object, unless it is moved in.
  JsonFile(const TextFile& file, std::string_view format, unsigned newest_version);
  JsonFile(TextFile&& file, std::string_view format, unsigned newest_version);
  JsonFile(const JsonFile&) = delete;
  JsonFile& operator=(const JsonFile&) = delete;

  JsonValue root() const;
  unsigned version() const { return version_; }

 private:
  friend class JsonValue;
  struct Index {
    size_t start = SIZE_MAX;
    std::vector<std::pair<std::string_view, JsonValue>> members;
  };

  // How to step over an array or an object without reading it.
  struct Span {
    uint32_t end;
    uint32_t next;  // The first span that is not inside this one.
    uint32_t depth;
  };

  class Scanner;

  void open(std::string_view format, unsigned newest_version);
  std::string_view decode(std::string_view quoted) const;

  TextFile owned_;
  const TextFile& file_;
  unsigned version_ = 0;
  std::deque<Span> spans_;  // In the order in which they open.
  // The object that was last looked into at each depth.
  mutable std::array<Index, max_depth> indexes_;
  mutable std::pmr::monotonic_buffer_resource unescaped_;
};

// printable(text) as a JSON string, with its quotes.
std::string json_string(std::string_view text);

}  // namespace ibconform
