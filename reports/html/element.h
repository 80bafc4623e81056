// Pages are built as a tree and never pasted together, so text cannot turn into markup.
#pragma once

#include <pugixml.hpp>
#include <string>

namespace ibconform {

class Element {
 public:
  explicit Element(pugi::xml_node node) : node_(node) {}

  // Adds a child, and returns it.
  Element add(const char* tag, const std::string& classes = {}) const;
  // These return the element itself.
  Element text(std::string_view text) const;
  Element set(const char* attribute, std::string_view value) const;
  Element set(const char* attribute, double value) const;

 private:
  pugi::xml_node node_;
};

}  // namespace ibconform
