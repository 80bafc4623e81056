#include "harness/base/json_document.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ibconform {

Json plain_number(double value) {
  return value == std::round(value) ? Json(std::llround(value)) : Json(value);
}

std::string one_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

JsonDocument& JsonDocument::add(Json members) {
  for (auto& [name, value] : members.get_ref<Json::object_t&>()) {
    if (value.is_array()) {
      start_list(name);
      for (Json& item : value) add_item(std::move(item));
    } else {
      start(name, "");
      write(std::move(value), 1);
    }
  }
  return *this;
}

void JsonDocument::add_item(Json item) {
  next_line(2);
  write(std::move(item), 2);
}

void JsonDocument::add_item(std::string_view name, const Json& value) {
  next_line(2);
  text_.append(one_line(name)).append(spacing_.colon).append(one_line(value));
}

std::string JsonDocument::finish() {
  end_member();
  return std::move(text_ += "\n}\n");
}

void JsonDocument::start(std::string_view name, std::string_view brackets) {
  end_member();
  next_line(1);
  text_.append(one_line(name)).append(spacing_.colon).append(brackets.substr(0, 1));
  open_brackets_ = brackets;
}

void JsonDocument::end_member() {
  if (open_brackets_.empty()) return;
  if (text_.back() != open_brackets_[0] || spacing_.breaks_empty_lists) new_line(1);
  text_ += std::exchange(open_brackets_, "")[1];
}

void JsonDocument::new_line(int depth) {
  text_ += '\n';
  while (depth-- > 0) text_ += spacing_.indent;
}

void JsonDocument::next_line(int depth) {
  if (text_.back() != '{' && text_.back() != '[') text_ += ',';
  new_line(depth);
}

void JsonDocument::write(Json value, int depth) {
  const auto ends_it = [&](std::string_view name) { return std::prev(value.end()).key() == name; };
  if (!value.is_object() || value.empty() || value.back().empty() ||
      std::ranges::none_of(spacing_.inner_lists, ends_it)) {
    text_ += one_line(value);
    return;
  }
  constexpr std::string_view closing = "]}";
  const Json list = std::exchange(value.back(), Json::array());
  text_ += one_line(value);
  text_.resize(text_.size() - closing.size());
  for (const Json& item : list) {
    next_line(depth);
    text_.append("  ").append(one_line(item));
  }
  new_line(depth);
  text_ += closing;
}

}  // namespace ibconform
