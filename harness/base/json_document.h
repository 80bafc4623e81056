// Writing our JSON formats. The library writes the values, and this gives each member and each item
// of a list a line, which suits grep and diff. A long list need never be in memory as one tree.
// The library's header is slow to compile, so no other header should include this one.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace ibconform {

using Json = nlohmann::ordered_json;

// Without ".0" if it is whole.
Json plain_number(double value);

// Bytes that are not UTF-8 become U+FFFD.
std::string one_line(const Json& value);

// Snapshots are compared byte by byte, so each format keeps the spacing of its first release.
struct JsonSpacing {
  std::string indent = "  ";
  std::string_view colon = ": ";
  bool breaks_empty_lists = false;
  // Lists further in that also get a line for each item. Each must end its object.
  std::vector<std::string_view> inner_lists;
};

class JsonDocument {
 public:
  explicit JsonDocument(JsonSpacing spacing = {}) : spacing_(std::move(spacing)) {}

  JsonDocument& add(Json members);
  // These two start a member, which the calls to add_item() after them fill.
  void start_list(std::string_view name) { start(name, "[]"); }
  void start_object(std::string_view name) { start(name, "{}"); }
  void add_item(Json item);
  void add_item(std::string_view name, const Json& value);

  std::string finish();

 private:
  void start(std::string_view name, std::string_view brackets);
  void end_member();
  void new_line(int depth);
  void next_line(int depth);
  void write(Json value, int depth);

  JsonSpacing spacing_;
  std::string text_ = "{";
  std::string_view open_brackets_;
};

}  // namespace ibconform
