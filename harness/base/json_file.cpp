#include "harness/base/json_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "harness/base/known_files.h"
#include "harness/base/text.h"

namespace ibconform {
namespace {

using Json = nlohmann::json;

bool same_word(std::string_view a, std::string_view b) {
  const auto lower = [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter;
  };
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::string excerpt(std::string_view text, size_t most = 60) {
  return printable(text.substr(0, most)) + (text.size() > most ? "..." : "");
}

size_t line_at(std::string_view text, size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return 1 + std::count(before.begin(), before.end(), '\n');
}

// `text` is a std::string, so these may look at the NUL after its end.
size_t closing_quote(const std::string& text, size_t opening) {
  size_t at = opening + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at, text.size());
}

size_t after_blanks(const std::string& text, size_t at) {
  while (text[at] == ' ' || text[at] == '\n' || text[at] == '\r' || text[at] == '\t') ++at;
  return at;
}

size_t end_of_scalar(const std::string& text, size_t at) {
  if (text[at] == '"') return closing_quote(text, at) + 1;
  while (text[at] > ' ' && text[at] != ',' && text[at] != '}' && text[at] != ']') ++at;
  return at;
}

// The library's message, less its error number and position.
std::string reason_of(const Json::exception& error) {
  const std::string_view message = error.what();
  const size_t dash = message.find(" - ");
  return excerpt(message.substr(dash != message.npos ? dash + 3 : message.find("] ") + 2), 160);
}

bool starts_number(char letter) { return letter == '-' || (letter >= '0' && letter <= '9'); }

}  // namespace

char JsonValue::first() const { return file_->file_.content[start_]; }

std::string_view JsonValue::source() const {
  const std::string& text = file_->file_.content;
  return std::string_view(text).substr(start_, end_of_scalar(text, start_) - start_);
}

template <class Visit>
void JsonValue::each_child(Visit visit) const {
  const std::string& text = file_->file_.content;
  const bool named = first() == '{';
  uint32_t span = span_ + 1;
  for (size_t at = after_blanks(text, start_ + 1); text[at] != '}' && text[at] != ']';) {
    std::string_view name;
    if (named) {
      const size_t end = closing_quote(text, at) + 1;
      name = file_->decode(std::string_view(text).substr(at, end - at));
      at = after_blanks(text, after_blanks(text, end) + 1);
    }
    const JsonValue child(*file_, at, span);
    visit(name, child);
    if (child.is_container()) {
      at = file_->spans_[span].end;
      span = file_->spans_[span].next;
    } else {
      at = end_of_scalar(text, at);
    }
    at = after_blanks(text, at);
    if (text[at] == ',') at = after_blanks(text, at + 1);
  }
}

const std::vector<std::pair<std::string_view, JsonValue>>& JsonValue::index() const {
  if (first() != '{') throw expected("an object");
  JsonFile::Index& index = file_->indexes_.at(file_->spans_[span_].depth);
  if (index.start == start_) return index.members;
  index.start = SIZE_MAX;
  index.members.clear();
  each_child([&](std::string_view name, JsonValue value) {
    if (index.members.size() == JsonFile::max_members) {
      throw error(fmt::format("more than the limit of {} members", JsonFile::max_members));
    }
    index.members.emplace_back(name, value);
  });
  index.start = start_;
  return index.members;
}

// Values do not carry their path, so that only an error pays for it.
std::string JsonValue::path() const {
  std::string path;
  for (JsonValue parent = file_->root(); parent.start_ != start_;) {
    JsonValue holder = parent;
    std::string_view holder_name;
    size_t count = 0;
    parent.each_child([&](std::string_view name, JsonValue child) {
      if (child.start_ > start_) return;
      holder = child;
      holder_name = name;
      ++count;
    });
    path += parent.first() == '[' ? fmt::format("[{}]", count - 1) : '.' + excerpt(holder_name);
    parent = holder;
  }
  return path.empty() ? "the top" : path;
}

JsonValue JsonValue::operator[](std::string_view member) const {
  if (const auto found = find(member)) return *found;
  throw error(fmt::format("\"{}\" is missing", member));
}

// Of two members with one name the last counts, as it does for jq.
std::optional<JsonValue> JsonValue::find(std::string_view member) const {
  const auto& all = index();
  for (auto each = all.rbegin(); each != all.rend(); ++each) {
    if (!same_word(each->first, member)) continue;
    return each->second.first() == 'n' ? std::nullopt : std::optional(each->second);
  }
  return std::nullopt;
}

std::vector<JsonValue> JsonValue::items() const {
  if (first() != '[') throw expected("an array");
  std::vector<JsonValue> all;
  each_child([&](std::string_view /*name*/, JsonValue item) {
    if (all.size() == JsonFile::max_items) {
      throw error(fmt::format("more than the limit of {} items", JsonFile::max_items));
    }
    all.push_back(item);
  });
  return all;
}

std::vector<JsonValue> JsonValue::items_of(std::string_view member) const {
  const auto found = find(member);
  return found ? found->items() : std::vector<JsonValue>{};
}

std::vector<std::pair<std::string_view, JsonValue>> JsonValue::members() const { return index(); }

void JsonValue::allow_only(const std::vector<std::string_view>& allowed) const {
  for (const auto& member : members()) {
    const auto is_it = [&](std::string_view name) { return same_word(name, member.first); };
    if (std::none_of(allowed.begin(), allowed.end(), is_it)) {
      throw member.second.error(
          fmt::format("unknown name; expected one of: {}", fmt::join(allowed, ", ")));
    }
  }
}

bool JsonValue::is_text() const { return first() == '"'; }

std::string_view JsonValue::text() const {
  if (!is_text()) throw expected("text");
  return file_->decode(source());
}

bool JsonValue::boolean() const {
  if (first() != 't' && first() != 'f') throw expected("true or false");
  return first() == 't';
}

double JsonValue::real() const {
  if (!starts_number(first())) throw expected("a number");
  const std::string_view digits = source();
  double value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

uint64_t JsonValue::number(uint64_t most) const {
  const auto found = parse_number(is_text() ? trim(text()) : source());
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
  return UsageError(fmt::format("{}: at {}: {}", file_->file_.path, path(), problem));
}

UsageError JsonValue::expected(std::string_view what) const {
  std::string found = first() == '{' ? "an object" : "an array";
  if (!is_container()) found = excerpt(source());
  return error(fmt::format("found {}, expected {}", found, what));
}

JsonFile::JsonFile(const TextFile& file, std::string_view format, unsigned newest_version)
    : file_(file) {
  open(format, newest_version);
}

JsonFile::JsonFile(TextFile&& file, std::string_view format, unsigned newest_version)
    : owned_(std::move(file)), file_(owned_) {
  open(format, newest_version);
}

// Checks the syntax and the limits, and finds the spans. The library would take longer over that
// than all else in a diff, so it judges only the strings and numbers that are not plain.
class JsonFile::Scanner {
 public:
  Scanner(const TextFile& file, std::deque<Span>& spans)
      : file_(file), text_(file.content), spans_(spans) {}

  void scan() {
    value(0);
    at_ = after_blanks(text_, at_);
    if (at_ != text_.size()) unexpected("the end of the file");
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw file_.error_at(line_at(text_, at_), problem);
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    std::string found = '\'' + excerpt(std::string_view(text_).substr(at_, 1)) + '\'';
    if (text_[at_] == '\0') found = at_ == text_.size() ? "the end of the file" : "a NUL byte";
    refuse(fmt::format("not valid JSON: found {}, expected {}", found, wanted));
  }

  bool next_is(char letter) {
    at_ = after_blanks(text_, at_);
    return text_[at_] == letter;
  }

  bool take(char letter) {
    if (!next_is(letter)) return false;
    ++at_;
    return true;
  }

  void value(uint32_t depth) {
    if (++values_ > max_values) refuse(fmt::format("more than the limit of {} values", max_values));
    if (next_is('"')) return string();
    const char first = text_[at_];
    if (first == '{' || first == '[') return container(depth, first == '{' ? '}' : ']');
    if (!starts_number(first) && first != 't' && first != 'f' && first != 'n')
      unexpected("a value");
    const std::string_view word = token_to(end_of_scalar(text_, at_));
    const bool whole =
        word.size() < 20 && (first != '0' || word.size() == 1) &&
        std::ranges::all_of(word, [](char each) { return each >= '0' && each <= '9'; });
    pass(word, whole || word == "true" || word == "false" || word == "null");
  }

  void string() {
    size_t end = at_ + 1;
    while (text_[end] >= ' ' && text_[end] <= '~' && text_[end] != '"' && text_[end] != '\\') ++end;
    const bool plain = text_[end] == '"';
    pass(token_to((plain ? end : closing_quote(text_, at_)) + 1), plain);
  }

  std::string_view token_to(size_t end) const {
    if (end - at_ > max_text) {
      refuse(fmt::format("a value is longer than the limit of {} MiB", max_text / mebibyte));
    }
    return std::string_view(text_).substr(at_, end - at_);
  }

  void pass(std::string_view token, bool plain) {
    if (!plain && token.find('\0') != std::string_view::npos) refuse("not valid JSON: a NUL byte");
    try {
      if (!plain) std::ignore = Json::parse(token);
    } catch (const Json::exception& error) {
      refuse("not valid JSON: " + reason_of(error));
    }
    at_ += token.size();
  }

  void container(uint32_t depth, char closing) {
    if (depth == max_depth) refuse(fmt::format("nested deeper than the limit of {}", max_depth));
    Span& span = spans_.emplace_back(Span{.depth = depth});
    ++at_;
    for (bool first = true; !take(closing); first = false) {
      if (!first && !take(',')) unexpected(fmt::format("',' or '{}'", closing));
      if (closing == '}') {
        if (!next_is('"')) unexpected("a name in quotes");
        string();
        if (!take(':')) unexpected("':'");
      }
      value(depth + 1);
    }
    span.end = at_;
    span.next = spans_.size();
  }

  const TextFile& file_;
  const std::string& text_;
  std::deque<Span>& spans_;
  size_t at_ = 0;
  size_t values_ = 0;
};

void JsonFile::open(std::string_view format, unsigned newest_version) {
  const Wanted wanted = wanted_as(format);
  if (trim(file_.content).empty()) throw file_.error_at(1, "the file is empty");
  if (file_.content.size() > UINT32_MAX) throw file_.error_at(1, "larger than the limit of 4 GiB");
  try {
    Scanner(file_, spans_).scan();
  } catch (const UsageError&) {
    // A damaged file of the right format may hold any text, and the error says where the damage is.
    if (file_.content.find(format) == std::string::npos) refuse_by_name(file_, wanted);
    throw;
  }
  if (!trim(file_.content).starts_with('{') || !root().find("format"))
    refuse_by_name(file_, wanted);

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
  version_ = version.number();
}

JsonValue JsonFile::root() const { return {*this, after_blanks(file_.content, 0), 0}; }

std::string_view JsonFile::decode(std::string_view quoted) const {
  if (quoted.find('\\') == std::string_view::npos) return quoted.substr(1, quoted.size() - 2);
  const auto text = Json::parse(quoted).get<std::string>();
  char* kept = static_cast<char*>(unescaped_.allocate(text.size(), 1));
  return {kept, text.copy(kept, text.size())};
}

std::string json_string(std::string_view text) { return Json(printable(text)).dump(); }

}  // namespace ibconform
