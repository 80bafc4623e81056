// The keys of Report::view that `merge` does more with than compare.
#pragma once

#include <map>
#include <string>

namespace ibconform {

constexpr const char* partitions_aspect = "partitions";  // P_Keys, with spaces between them.
constexpr const char* prefix_aspect = "prefix";
constexpr const char* lid_aspect = "lid";
constexpr const char* sm_lid_aspect = "sm";
constexpr const char* master_aspect = "sm_guid";

using View = std::map<std::string, std::string>;

// The key for a port other than the one that the run began at.
inline std::string aspect_of_port(const std::string& aspect, const std::string& port) {
  return port.empty() ? aspect : aspect + '@' + port;
}

// By port, where the empty name is the one that the run began at.
inline std::map<std::string, View> views_by_port(const View& all) {
  std::map<std::string, View> views;
  for (const auto& [key, value] : all) {
    const size_t mark = key.find('@');
    views[mark == key.npos ? "" : key.substr(mark + 1)][key.substr(0, mark)] = value;
  }
  return views;
}

// Empty if the view lacks it.
inline std::string seen_in(const View& view, const char* aspect) {
  const auto found = view.find(aspect);
  return found == view.end() ? "" : found->second;
}

}  // namespace ibconform
