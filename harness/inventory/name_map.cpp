#include "harness/inventory/name_map.h"

#include <filesystem>

#include "harness/base/text.h"

namespace ibconform {

NameMap parse_name_map(const TextFile& file) {
  NameMap names;
  for (const Line& line : file.lines()) {
    const size_t gap = std::min(line.text.find_first_of(" \t"), line.text.size());
    const auto guid = parse_number(line.text.substr(0, gap));
    if (!guid) throw file.error_at(line.number, "expected a node GUID, such as 0x0002c90300a1b2c3");
    std::string_view name = trim(line.text.substr(gap));
    if (name.starts_with('"')) {
      const size_t end = name.find('"', 1);
      if (end == std::string_view::npos)
        throw file.error_at(line.number, "the quote is not closed");
      name = name.substr(1, end - 1);
    } else {
      name = trim(name.substr(0, name.find('#')));
    }
    if (name.empty()) throw file.error_at(line.number, "expected a name after the GUID");
    names.emplace(Guid{*guid}, name);
  }
  return names;
}

NameMap read_name_map(const std::string& path) {
  constexpr size_t largest = 64 * mebibyte;
  if (!path.empty()) return parse_name_map(read_text_file(path, largest));
  const std::string system_map = "/etc/rdma/ib-node-name-map";
  std::error_code absent;
  return std::filesystem::exists(system_map, absent) ? read_name_map(system_map) : NameMap();
}

}  // namespace ibconform
