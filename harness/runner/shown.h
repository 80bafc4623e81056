// Values as a finding shows them.
#pragma once

#include <fmt/core.h>

#include <concepts>
#include <ostream>

#include "harness/fabric/subject.h"

namespace ibconform {

template <class T>
concept HasText = !std::is_convertible_v<T, std::string_view> && requires(const T& value) {
  { to_text(value) } -> std::same_as<std::string>;
};

template <class T>
std::string show(const T& value) {
  if constexpr (std::invocable<const T&>) {
    return show(value());
  } else if constexpr (HasText<T>) {
    return to_text(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return fmt::format("{}", +value);
  } else {
    return std::string(value);
  }
}

// An argument that becomes text only when asked: words, a number, anything with a to_text(), or a
// function that returns one of those. It lasts only as long as the call that it is given to.
class Shown {
 public:
  template <class T>
  Shown(const T& value)
      : value_(&value), show_([](const void* it) { return show(*static_cast<const T*>(it)); }) {}
  Shown(const char* words)
      : value_(words),
        show_([](const void* it) { return std::string(static_cast<const char*>(it)); }) {}

  std::string text() const { return show_(value_); }

 private:
  const void* value_;
  std::string (*show_)(const void*);
};

// words("LID {} to port {}", lid, number), for a Shown.
template <class... Values>
auto words(const char* format, const Values&... values) {
  return [format, &values...] { return fmt::format(fmt::runtime(format), show(values)...); };
}

// How GoogleMock's matchers print our values.
template <HasText T>
std::ostream& operator<<(std::ostream& out, const T& value) {
  return out << to_text(value);
}

}  // namespace ibconform
