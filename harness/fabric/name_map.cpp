#include "harness/fabric/name_map.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "harness/base/text.h"

namespace ibconform {

namespace {

// As infiniband-diags takes it, but for a # between two quotes, which we keep.
std::string_view name_in(std::string_view text) {
  text = trim(text);
  const size_t closing = text.find('"', 1);
  if (text.starts_with('"') && closing != std::string_view::npos && closing > 1) {
    return trim(text.substr(1, closing - 1));
  }
  text.remove_prefix(std::min(text.find_first_not_of("\"#"), text.size()));
  return trim(text.substr(0, text.find_first_of("\"#")));
}

// Nobody asked for it, so like ibnetdiscover we go on without it.
NameMap read_system_map() {
  const std::string path = "/etc/rdma/ib-node-name-map";
  if (std::error_code absent; !std::filesystem::exists(path, absent)) return {};
  try {
    return read_name_map(path);
  } catch (const UsageError& error) {
    fmt::print(stderr, "ibconform: the system's name map is not used: {}\n",
               printable(error.what()));
    return {};
  }
}

}  // namespace

NameMap parse_name_map(const TextFile& file) {
  NameMap names;
  for (const Line& line : file.lines()) {
    const std::string number(line.text.substr(0, line.text.find_first_of(" \t\v\f#")));
    char* end = nullptr;
    const uint64_t guid = std::strtoull(number.c_str(), &end, 0);
    if (end != number.data() + number.size()) {
      throw file.error_at(line.number, "expected a node GUID, such as 0x0002c90300a1b2c3");
    }
    const std::string_view name = name_in(line.text.substr(number.size()));
    if (!name.empty()) names.emplace(Guid{guid}, name);
  }
  return names;
}

NameMap read_name_map(const std::string& path) {
  constexpr size_t largest = 64 * mebibyte;
  if (!path.empty()) return parse_name_map(read_text_file(path, largest));
  static const NameMap system_map = read_system_map();
  return system_map;
}

}  // namespace ibconform
