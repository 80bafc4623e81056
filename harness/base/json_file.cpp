#include "harness/base/json_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <istream>
#include <nlohmann/json.hpp>

#include "harness/base/known_files.h"
#include "harness/base/text.h"

namespace ibconform {
namespace {

bool same_word(std::string_view a, std::string_view b) {
  const auto lower = [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter;
  };
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::string excerpt(std::string_view text, size_t most = 60) {
  return printable(text.substr(0, most)) + (text.size() > most ? "..." : "");
}

// The library's message, less its error number and position.
std::string reason_of(const std::exception& error) {
  const std::string_view message = error.what();
  const size_t dash = message.find(" - ");
  return excerpt(message.substr(dash != message.npos ? dash + 3 : message.find("] ") + 2), 160);
}

}  // namespace

JsonValue::Kind JsonValue::kind() const { return file_->tokens_[token_].kind; }

uint32_t JsonValue::end() const {
  return is_container() ? file_->tokens_[token_].extent : token_ + 1;
}

std::string_view JsonValue::scalar() const {
  const JsonFile::Token token = file_->tokens_[token_];
  if (token.kind == Kind::escaped_text) return file_->unescaped_[token.extent];
  return {file_->file_.content.data() + token.offset, token.extent};
}

template <class Visit>
void JsonValue::each_child(Visit visit) const {
  const bool named = kind() == Kind::object;
  for (uint32_t next = token_ + 1, last = end(); next < last;) {
    const std::string_view name = named ? JsonValue(*file_, next++).scalar() : "";
    const JsonValue child(*file_, next);
    visit(name, child);
    next = child.end();
  }
}

// Values do not carry their path, so that only an error pays for it.
std::string JsonValue::path() const {
  std::string path;
  for (JsonValue holder = file_->root(); holder.token_ != token_;) {
    const JsonValue parent = holder;
    size_t index = 0;
    parent.each_child([&](std::string_view name, JsonValue child) {
      if (child.token_ <= token_ && token_ < child.end()) {
        path += parent.kind() == Kind::array ? fmt::format("[{}]", index) : '.' + excerpt(name);
        holder = child;
      }
      ++index;
    });
  }
  return path.empty() ? "the top" : path;
}

JsonValue JsonValue::operator[](std::string_view member) const {
  if (const auto found = find(member)) return *found;
  throw error(fmt::format("\"{}\" is missing", member));
}

// Of two members with one name the last counts, as it does for jq.
std::optional<JsonValue> JsonValue::find(std::string_view member) const {
  if (kind() != Kind::object) throw expected("an object");
  std::optional<JsonValue> found;
  each_child([&](std::string_view name, JsonValue value) {
    if (name.size() == member.size() && same_word(name, member)) found = value;
  });
  return found && found->kind() == Kind::null ? std::nullopt : found;
}

std::vector<JsonValue> JsonValue::items() const {
  if (kind() != Kind::array) throw expected("an array");
  std::vector<JsonValue> all;
  each_child([&](std::string_view /*name*/, JsonValue item) { all.push_back(item); });
  return all;
}

std::vector<JsonValue> JsonValue::items_of(std::string_view member) const {
  const auto found = find(member);
  return found ? found->items() : std::vector<JsonValue>{};
}

std::vector<std::pair<std::string_view, JsonValue>> JsonValue::members() const {
  if (kind() != Kind::object) throw expected("an object");
  std::vector<std::pair<std::string_view, JsonValue>> all;
  each_child([&](std::string_view name, JsonValue value) { all.emplace_back(name, value); });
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

bool JsonValue::is_text() const { return kind() == Kind::text || kind() == Kind::escaped_text; }

std::string_view JsonValue::text() const {
  if (!is_text()) throw expected("text");
  return scalar();
}

bool JsonValue::boolean() const {
  if (kind() != Kind::boolean) throw expected("true or false");
  return scalar() == "true";
}

double JsonValue::real() const {
  if (kind() != Kind::number) throw expected("a number");
  double value = 0;
  std::from_chars(scalar().data(), scalar().data() + scalar().size(), value);
  return value;
}

uint64_t JsonValue::number(uint64_t most) const {
  const auto found = is_container() ? std::nullopt : parse_number(trim(scalar()));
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
  return file_->error_at(file_->tokens_[token_].offset, fmt::format("at {}: {}", path(), problem));
}

UsageError JsonValue::expected(std::string_view what) const {
  std::string found = kind() == Kind::object ? "an object" : "an array";
  if (!is_container()) found = fmt::format("{1}{0}{1}", excerpt(scalar()), is_text() ? "\"" : "");
  return error(fmt::format("found {}, expected {}", found, what));
}

// Takes the parser's SAX events. They do not say where they are, so it is the parser's input too.
class JsonFile::Listener : public std::streambuf {
  using Kind = JsonValue::Kind;

 public:
  explicit Listener(JsonFile& json) : json_(json), text_(json.file_.content) {
    char* start = const_cast<char*>(text_.data());
    setg(start, start, start);
  }

  bool null() { return add(Kind::null, start_of_token(), 4); }
  bool boolean(bool value) { return add(Kind::boolean, start_of_token(), value ? 4 : 5); }
  bool number_integer(int64_t /*value*/) { return add_number(); }
  bool number_unsigned(uint64_t /*value*/) { return add_number(); }
  bool number_float(double /*value*/, const std::string& /*text*/) { return add_number(); }
  bool string(std::string& text) { return count_value() && key(text); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool start_object(size_t /*size*/) { return open(Kind::object); }
  bool start_array(size_t /*size*/) { return open(Kind::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& text) {
    const size_t start = start_of_token() + 1;
    if (start + text.size() + 1 == taken()) return keep(Kind::text, start, text.size());
    json_.unescaped_.push_back(text);
    return keep(Kind::escaped_text, start, json_.unescaped_.size() - 1);
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/, const std::exception& error) {
    throw refusal("not valid JSON: " + reason_of(error));
  }

 private:
  struct Container {
    size_t token;
    size_t children = 0;
  };

  // A piece at a time, so that an endless string is refused before the parser has copied it.
  int_type underflow() override {
    if (taken() == text_.size()) return traits_type::eof();
    start_of_token();
    setg(eback(), gptr(), gptr() + std::min(text_.size() - taken(), max_text));
    return traits_type::to_int_type(*gptr());
  }

  size_t taken() const { return gptr() - eback(); }

  UsageError refusal(std::string_view problem) const {
    return json_.error_at(taken() - 1, problem);
  }

  void limit(size_t count, size_t most, std::string_view things) const {
    if (count > most) throw refusal(fmt::format("more than the limit of {} {}", most, things));
  }

  size_t start_of_token() {
    const auto is_between = [](uint8_t byte) { return byte <= ' ' || byte == ',' || byte == ':'; };
    while (listed_ < taken() && is_between(text_[listed_])) ++listed_;
    if (taken() - listed_ > max_text) {
      throw refusal(fmt::format("a value is longer than the limit of {} MiB", max_text / mebibyte));
    }
    return listed_;
  }

  bool count_value() {
    limit(++values_, max_values, "values");
    if (open_.empty()) return true;
    const bool named = json_.tokens_[open_.back().token].kind == Kind::object;
    limit(++open_.back().children, named ? max_members : max_items, named ? "members" : "items");
    return true;
  }

  bool keep(Kind kind, size_t offset, size_t extent) {
    json_.tokens_.push_back(
        Token{static_cast<uint32_t>(offset), static_cast<uint32_t>(extent), kind});
    listed_ = taken();
    return true;
  }

  bool add(Kind kind, size_t offset, size_t extent) {
    return count_value() && keep(kind, offset, extent);
  }

  // The parser has looked at the letter after it, unless the file ends there.
  bool add_number() {
    const size_t start = start_of_token();
    const bool at_the_end = text_[taken() - 1] >= '0' && text_[taken() - 1] <= '9';
    return add(Kind::number, start, taken() - start - (at_the_end ? 0 : 1));
  }

  bool open(Kind kind) {
    if (open_.size() == max_depth) {
      throw refusal(fmt::format("nested deeper than the limit of {}", max_depth));
    }
    add(kind, taken() - 1, 0);
    open_.push_back({json_.tokens_.size() - 1});
    return true;
  }

  bool close() {
    json_.tokens_[open_.back().token].extent = json_.tokens_.size();
    open_.pop_back();
    listed_ = taken();
    return true;
  }

  JsonFile& json_;
  std::string_view text_;
  std::vector<Container> open_;
  size_t listed_ = 0;  // The text before this has no token to give.
  size_t values_ = 0;
};

void JsonFile::parse() {
  if (trim(file_.content).empty()) throw error_at(0, "the file is empty");
  if (file_.content.size() > UINT32_MAX) throw error_at(0, "larger than the limit of 4 GiB");
  // The parser would take it for the end of the file.
  if (const size_t nul = file_.content.find('\0'); nul != std::string::npos) {
    throw error_at(nul, "not valid JSON: a NUL byte");
  }
  Listener listener(*this);
  std::istream input(&listener);
  nlohmann::json::sax_parse(input, &listener);
}

UsageError JsonFile::error_at(size_t offset, std::string_view problem) const {
  const std::string_view before = std::string_view(file_.content).substr(0, offset);
  return file_.error_at(1 + std::ranges::count(before, '\n'), problem);
}

JsonFile::JsonFile(const TextFile& file, std::string_view format, unsigned newest_version)
    : file_(file) {
  const Wanted wanted = wanted_as(format);
  try {
    parse();
  } catch (const UsageError&) {
    // A damaged file of the right format may hold any text, and the error says where the damage is.
    if (file_.content.find(format) == std::string::npos) refuse_by_name(file_, wanted);
    throw;
  }
  if (root().kind() != JsonValue::Kind::object || !root().find("format")) {
    refuse_by_name(file_, wanted);
  }

  const JsonValue name = root()["format"];
  if (!same_word(trim(name.text()), format)) {
    const std::string problem = name.expected(fmt::format("\"{}\"", format)).what();
    refuse_own_format(problem, name.text(), wanted);
    throw UsageError(problem);
  }
  const JsonValue version = root()["version"];
  if (version.number() == 0) throw version.expected("1 or more");
  if (version.number() > newest_version) {
    throw version.error(
        fmt::format("version {} is newer than this program reads (up to {}); use a newer ibconform",
                    version.number(), newest_version));
  }
}

}  // namespace ibconform
