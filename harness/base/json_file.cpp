#include "harness/base/json_file.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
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

// Only for valid JSON.
size_t end_of_value(const std::string& text, size_t at) {
  if (text[at] == '"') return closing_quote(text, at) + 1;
  if (text[at] != '{' && text[at] != '[') {
    while (text[at] > ' ' && text[at] != ',' && text[at] != '}' && text[at] != ']') ++at;
    return at;
  }
  for (size_t depth = 0;; ++at) {
    const char letter = text[at];
    if (letter == '"') at = closing_quote(text, at);
    if (letter == '{' || letter == '[') ++depth;
    if ((letter == '}' || letter == ']') && --depth == 0) return at + 1;
  }
}

// The library has no limits of its own, keeps copies of all that it has read since the last
// string, and takes a NUL for the end of the file.
void screen(const TextFile& file) {
  const std::string& text = file.content;
  const auto refuse = [&](size_t at, const std::string& problem) {
    throw file.error_at(line_at(text, at), problem);
  };
  if (const size_t nul = text.find('\0'); nul != std::string::npos) {
    refuse(nul, "not valid JSON: a NUL byte");
  }
  size_t depth = 0;
  size_t commas = 0;
  size_t last_quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      last_quote = at;
      at = closing_quote(text, at);
    }
    if (at - last_quote > JsonFile::max_stretch) {
      refuse(last_quote,
             fmt::format("a text, or a stretch without any, is longer than the limit of {} MiB",
                         JsonFile::max_stretch / mebibyte));
    }
    if (letter == '"') {
      last_quote = at;
    } else if (letter == ',') {
      if (++commas >= JsonFile::max_values) {
        refuse(at, fmt::format("more than the limit of {} values", JsonFile::max_values));
      }
    } else if (letter == ']' || letter == '}') {
      if (depth > 0) --depth;
    } else if ((letter == '[' || letter == '{') && ++depth > JsonFile::max_depth) {
      refuse(at, fmt::format("nested deeper than the limit of {}", JsonFile::max_depth));
    }
  }
}

// The library's message, less its error number and position.
std::string reason_of(const Json::exception& error) {
  const std::string_view message = error.what();
  const size_t dash = message.find(" - ");
  return excerpt(message.substr(dash != message.npos ? dash + 3 : message.find("] ") + 2), 160);
}

// The library's reader that keeps nothing, made to say what is wrong.
class SyntaxCheck : public nlohmann::detail::json_sax_acceptor<Json> {
 public:
  explicit SyntaxCheck(const TextFile& file) : file_(file) {}

  bool parse_error(size_t position, const std::string& /*token*/, const Json::exception& error) {
    throw file_.error_at(line_at(file_.content, position - 1),
                         "not valid JSON: " + reason_of(error));
  }

 private:
  const TextFile& file_;
};

bool starts_number(char letter) { return letter == '-' || (letter >= '0' && letter <= '9'); }

}  // namespace

char JsonValue::first() const { return file_->file_.content[start_]; }

std::string_view JsonValue::source() const {
  const std::string& text = file_->file_.content;
  return std::string_view(text).substr(start_, end_of_value(text, start_) - start_);
}

template <class Visit>
void JsonValue::each_child(Visit visit) const {
  const std::string& text = file_->file_.content;
  const bool named = first() == '{';
  for (size_t at = after_blanks(text, start_ + 1); text[at] != '}' && text[at] != ']';) {
    std::string_view name;
    if (named) {
      const size_t end = closing_quote(text, at) + 1;
      name = file_->decode(std::string_view(text).substr(at, end - at));
      at = after_blanks(text, after_blanks(text, end) + 1);
    }
    visit(name, JsonValue(*file_, at, depth_ + 1));
    at = after_blanks(text, end_of_value(text, at));
    if (text[at] == ',') at = after_blanks(text, at + 1);
  }
}

const std::vector<std::pair<std::string_view, JsonValue>>& JsonValue::index() const {
  if (first() != '{') throw expected("an object");
  JsonFile::Index& index = file_->indexes_.at(depth_);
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
  if (first() != '{' && first() != '[') found = excerpt(source());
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

void JsonFile::open(std::string_view format, unsigned newest_version) {
  if (trim(file_.content).empty()) throw file_.error_at(1, "the file is empty");
  if (file_.content.size() > UINT32_MAX) throw file_.error_at(1, "larger than the limit of 4 GiB");
  screen(file_);
  SyntaxCheck check(file_);
  Json::sax_parse(file_.content, &check);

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

JsonValue JsonFile::root() const { return {*this, after_blanks(file_.content, 0), 0}; }

std::string_view JsonFile::decode(std::string_view quoted) const {
  if (quoted.find('\\') == std::string_view::npos) return quoted.substr(1, quoted.size() - 2);
  const auto text = Json::parse(quoted).get<std::string>();
  char* kept = static_cast<char*>(unescaped_.allocate(text.size(), 1));
  return {kept, text.copy(kept, text.size())};
}

std::string json_string(std::string_view text) { return Json(printable(text)).dump(); }

}  // namespace ibconform
