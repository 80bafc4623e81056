// Pages are built as a tree and never pasted together, so text cannot turn into markup.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <pugixml.hpp>

#include "harness/base/text.h"

namespace ibconform {

class Element {
 public:
  explicit Element(pugi::xml_node node) : node_(node) {}

  // Adds a child, and returns it.
  Element add(const char* tag, const std::string& classes = {}) const {
    const Element child(pugi::xml_node(node_).append_child(tag));
    return classes.empty() ? child : child.set("class", classes);
  }
  // These return the element itself.
  Element text(std::string_view text) const {
    pugi::xml_node(node_).append_child(pugi::node_pcdata).set_value(printable(text).c_str());
    return *this;
  }
  // Text in which `this` is something to type.
  Element prose(std::string_view words) const {
    for (;;) {
      const size_t open = words.find('`');
      const size_t close = open == words.npos ? open : words.find('`', open + 1);
      if (close == words.npos) return text(words);
      text(words.substr(0, open)).add("code").text(words.substr(open + 1, close - open - 1));
      words.remove_prefix(close + 1);
    }
  }
  Element set(const char* attribute, std::string_view value) const {
    pugi::xml_node(node_).append_attribute(attribute) = printable(value).c_str();
    return *this;
  }
  Element set(const char* attribute, double value) const {
    return set(attribute, fmt::format("{}", std::round(value * 10) / 10));
  }

 private:
  pugi::xml_node node_;
};

}  // namespace ibconform
