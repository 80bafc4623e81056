// Reading our JSON formats. Every failure is a UsageError that names the file and the line, and for
// bad content also a path as jq writes it, such as .nodes[3].guid.
#pragma once

#include <cstdint>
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
  // What `read` makes of each item.
  template <class T, class Value>
  std::vector<T> items(T (*read)(Value)) const {
    std::vector<T> all;
    for (const JsonValue& item : items()) all.push_back(read(item));
    return all;
  }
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
  enum class Kind : uint32_t { object, array, text, escaped_text, number, boolean, null };

  JsonValue(const JsonFile& file, uint32_t token) : file_(&file), token_(token) {}
  Kind kind() const;
  bool is_container() const { return kind() == Kind::object || kind() == Kind::array; }
  uint32_t end() const;             // The first token after this value.
  std::string_view scalar() const;  // The text, or how the file spells any other single value.
  // Calls `visit` with the name, which is empty in an array, and the value of each child.
  template <class Visit>
  void each_child(Visit visit) const;
  std::string path() const;
  UsageError expected(std::string_view what) const;

  const JsonFile* file_;
  uint32_t token_;
};

// The library's own tree would take ten times the size of the file, and knows no lines. So its SAX
// parser fills a list of places in the text instead.
class JsonFile {
 public:
  // With the size of the file, these bound the memory that reading it can take.
  static constexpr size_t max_depth = 32;
  static constexpr size_t max_values = 16'000'000;
  static constexpr size_t max_members = 200'000;  // Of one object.
  static constexpr size_t max_items = 4'000'000;  // Of one array.
  static constexpr size_t max_text = 4 * mebibyte;

  // The file must hold an object with this "format" and a "version" from 1 to `newest_version`.
  // It must outlive this object.
  JsonFile(const TextFile& file, std::string_view format, unsigned newest_version);
  JsonFile(TextFile&& file, std::string_view format, unsigned newest_version) = delete;
  JsonFile(const JsonFile&) = delete;
  JsonFile& operator=(const JsonFile&) = delete;

  JsonValue root() const { return {*this, 0}; }
  unsigned version() const { return root()["version"].number(); }

 private:
  friend class JsonValue;
  class Listener;

  // A value, or the name before one.
  struct Token {
    uint32_t offset;
    // Its length. For an object or an array, end(); for escaped text, its place in `unescaped_`.
    uint32_t extent : 29;
    JsonValue::Kind kind : 3;
  };

  void parse();
  UsageError error_at(size_t offset, std::string_view problem) const;

  const TextFile& file_;
  std::vector<Token> tokens_;
  std::vector<std::string> unescaped_;
};

}  // namespace ibconform
