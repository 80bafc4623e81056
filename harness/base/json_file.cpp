#include "harness/base/json_file.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/base/text.h"

namespace ibconform {
namespace {

using Json = nlohmann::json;

bool same_word(std::string_view a, std::string_view b) {
  return a.size() == b.size() && strncasecmp(a.data(), b.data(), a.size()) == 0;
}

std::string excerpt(std::string_view text, size_t most = 60) {
  return printable(text.substr(0, most)) + (text.size() > most ? "..." : "");
}

size_t line_at(std::string_view text, size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return 1 + std::count(before.begin(), before.end(), '\n');
}

// The library has no limit of its own, and it takes a NUL for the end of the file.
void screen(const TextFile& file) {
  const std::string_view text = file.content;
  if (const size_t nul = text.find('\0'); nul != std::string_view::npos) {
    throw file.error_at(line_at(text, nul), "not valid JSON: a NUL byte");
  }
  size_t depth = 0;
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      quoted = !quoted;
    } else if (quoted) {
      if (letter == '\\') ++at;
    } else if (letter == ']' || letter == '}') {
      if (depth > 0) --depth;
    } else if ((letter == '[' || letter == '{') && ++depth > JsonFile::max_depth) {
      throw file.error_at(line_at(text, at),
                          fmt::format("nested deeper than the limit of {}", JsonFile::max_depth));
    }
  }
}

// The library's message, less its error number and position.
std::string reason_of(const Json::exception& error) {
  const std::string_view message = error.what();
  const size_t dash = message.find(" - ");
  return excerpt(message.substr(dash != message.npos ? dash + 3 : message.find("] ") + 2), 160);
}

Json parse(const TextFile& file) {
  if (trim(file.content).empty()) throw file.error_at(1, "the file is empty");
  screen(file);
  try {
    return Json::parse(file.content);
  } catch (const Json::parse_error& error) {
    throw file.error_at(line_at(file.content, error.byte - 1),
                        "not valid JSON: " + reason_of(error));
  } catch (const Json::exception& error) {
    throw UsageError(fmt::format("{}: not valid JSON: {}", file.path, reason_of(error)));
  }
}

// Values do not carry their path, so that only an error pays for it.
std::optional<std::string> path_to(const Json& target, const Json& from) {
  if (&from == &target) return "";
  if (!from.is_structured()) return std::nullopt;
  size_t index = 0;
  for (auto child = from.begin(); child != from.end(); ++child, ++index) {
    if (const auto rest = path_to(target, *child)) {
      return (from.is_array() ? fmt::format("[{}]", index) : '.' + excerpt(child.key())) + *rest;
    }
  }
  return std::nullopt;
}

}  // namespace

JsonValue JsonValue::operator[](std::string_view member) const {
  if (const auto found = find(member)) return *found;
  throw error(fmt::format("\"{}\" is missing", member));
}

std::optional<JsonValue> JsonValue::find(std::string_view member) const {
  if (!value_->is_object()) throw expected("an object");
  for (const auto& [name, value] : value_->get_ref<const Json::object_t&>()) {
    if (same_word(name, member) && !value.is_null()) return JsonValue(*file_, value);
  }
  return std::nullopt;
}

std::vector<JsonValue> JsonValue::items() const {
  if (!value_->is_array()) throw expected("an array");
  std::vector<JsonValue> all;
  all.reserve(value_->size());
  for (const Json& item : *value_) all.push_back({*file_, item});
  return all;
}

std::vector<JsonValue> JsonValue::items_of(std::string_view member) const {
  const auto found = find(member);
  return found ? found->items() : std::vector<JsonValue>{};
}

std::vector<std::pair<std::string_view, JsonValue>> JsonValue::members() const {
  if (!value_->is_object()) throw expected("an object");
  std::vector<std::pair<std::string_view, JsonValue>> all;
  for (const auto& [name, value] : value_->get_ref<const Json::object_t&>()) {
    all.emplace_back(name, JsonValue(*file_, value));
  }
  return all;
}

void JsonValue::allow_only(const std::vector<std::string_view>& allowed) const {
  for (const auto& member : members()) {
    const auto is_it = [&](std::string_view name) { return same_word(name, member.first); };
    if (std::none_of(allowed.begin(), allowed.end(), is_it)) {
      throw member.second.error(
          fmt::format("unknown name; expected one of: {}", fmt::join(allowed, ", ")));
    }
  }
}

bool JsonValue::is_text() const { return value_->is_string(); }

const std::string& JsonValue::text() const {
  if (!is_text()) throw expected("text");
  return value_->get_ref<const std::string&>();
}

bool JsonValue::boolean() const {
  if (!value_->is_boolean()) throw expected("true or false");
  return value_->get<bool>();
}

double JsonValue::real() const {
  if (!value_->is_number()) throw expected("a number");
  return value_->get<double>();
}

uint64_t JsonValue::number(uint64_t most) const {
  std::optional<uint64_t> found;
  if (value_->is_number_unsigned()) found = value_->get<uint64_t>();
  if (is_text()) found = parse_number(trim(text()));
  if (found && *found <= most) return *found;
  throw expected(most == UINT64_MAX ? "a whole number of at most 64 bits"
                                    : fmt::format("a whole number from 0 to {}", most));
}

size_t JsonValue::one_of(const std::vector<std::string>& names) const {
  for (size_t index = 0; is_text() && index < names.size(); ++index) {
    if (same_word(names[index], trim(text()))) return index;
  }
  throw expected(fmt::format("one of: {}", fmt::join(names, ", ")));
}

UsageError JsonValue::error(std::string_view problem) const {
  const std::string path = path_to(*value_, *file_->root_).value_or("");
  return UsageError(
      fmt::format("{}: at {}: {}", file_->path_, path.empty() ? "the top" : path, problem));
}

UsageError JsonValue::expected(std::string_view what) const {
  const std::string found =
      value_->is_structured() ? fmt::format("an {}", value_->type_name()) : excerpt(value_->dump());
  return error(fmt::format("found {}, expected {}", found, what));
}

JsonFile::JsonFile(const TextFile& file, std::string_view format, unsigned newest_version)
    : path_(file.path), root_(std::make_unique<Json>(parse(file))) {
  const JsonValue name = root()["format"];
  if (!same_word(trim(name.text()), format)) throw name.expected(fmt::format("\"{}\"", format));
  const JsonValue version = root()["version"];
  if (version.number() == 0) throw version.expected("1 or more");
  if (version.number() > newest_version) {
    throw version.error(
        fmt::format("version {} is newer than this program reads (up to {}); use a newer ibconform",
                    version.number(), newest_version));
  }
  version_ = version.number();
}

JsonFile::~JsonFile() = default;

std::string json_string(std::string_view text) { return Json(printable(text)).dump(); }

}  // namespace ibconform
