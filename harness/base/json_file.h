// Reading our JSON formats. Every failure is a UsageError that names the file and the place: the
// line for bad syntax, and a path as jq writes it, such as .nodes[3].guid, for bad content.
#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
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
  const std::string& text() const;  // As it is in the file: not yet safe to print.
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
  JsonValue(const JsonFile& file, const nlohmann::json& value) : file_(&file), value_(&value) {}
  UsageError expected(std::string_view what) const;

  const JsonFile* file_;
  const nlohmann::json* value_;
};

class JsonFile {
 public:
  static constexpr size_t max_depth = 32;

  // The file must hold an object with this "format" and a "version" from 1 to `newest_version`.
  JsonFile(const TextFile& file, std::string_view format, unsigned newest_version);
  ~JsonFile();

  JsonValue root() const { return {*this, *root_}; }
  unsigned version() const { return version_; }

 private:
  friend class JsonValue;
  std::string path_;
  std::unique_ptr<nlohmann::json> root_;
  unsigned version_ = 0;
};

// printable(text) as a JSON string, with its quotes.
std::string json_string(std::string_view text);

}  // namespace ibconform
