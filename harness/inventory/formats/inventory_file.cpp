#include "harness/inventory/formats/inventory_file.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "harness/base/text.h"
#include "harness/inventory/formats/ibnetdiscover.h"
#include "harness/inventory/formats/import_ibnetdiscover.h"
#include "harness/inventory/formats/osmtest_dat.h"
#include "harness/inventory/formats/port_list.h"

namespace ibconform {
namespace {

// A full subnet is about 50 MB as we write it, and 150 MB once jq has indented it.
constexpr size_t max_inventory_bytes = 256 * mebibyte;

// From the first line that is neither blank nor a comment.
std::string_view start_of(std::string_view text) {
  for (text = trim(text); text.starts_with('#');) {
    text = trim(text.substr(std::min(text.find_first_of("\r\n"), text.size())));
  }
  return text;
}

bool is_osmtest_dat(std::string_view text) {
  return lower_case(start_of(text).substr(0, 7)) == "define_";
}

// Only an osmtest.dat may be larger. A pipe can be read only once, so it is judged afterwards.
size_t limit_for(const std::string& path) {
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) {
    return max_osmtest_dat_bytes;
  }
  std::string head(mebibyte / 16, '\0');
  std::ifstream(path).read(head.data(), static_cast<std::streamsize>(head.size()));
  return lower_case(head).find("define_") == std::string::npos ? max_inventory_bytes
                                                               : max_osmtest_dat_bytes;
}

Inventory inventory_of_scan(const TextFile& file) {
  Inventory inventory = inventory_of_ibnetdiscover(file);
  if (form_of_scan(file) == ScanForm::port_list) mark_as_port_list(inventory);
  inventory.not_recorded = doubts_about_scan(file);
  size_t unconfigured = 0;
  for (const RecordedNode& node : inventory.nodes) {
    for (const RecordedPort& port : node.ports) {
      unconfigured += port.guid != Guid{} && port.lid == Lid{};
    }
  }
  if (unconfigured > 0) {
    inventory.not_recorded.push_back(fmt::format("the scan may be incomplete: it has no LID for {}",
                                                 count_of(unconfigured, "port")));
  }
  return inventory;
}

}  // namespace

Inventory read_inventory(const std::string& path) {
  const TextFile file = read_text_file(path, limit_for(path));
  const std::string_view start = start_of(file.content);
  if (is_osmtest_dat(start)) return inventory_of_osmtest_dat(file);
  if (file.content.size() > max_inventory_bytes) {
    throw UsageError(
        fmt::format("{}: larger than the limit of {} MiB", path, max_inventory_bytes / mebibyte));
  }
  if (start.starts_with('{')) return parse_inventory_json(file);
  if (form_of_scan(file) != ScanForm::none) return inventory_of_scan(file);
  throw file.error_at(1, start.empty() ? "the file is empty"
                                       : "expected an inventory from `ibconform snapshot`, the "
                                         "output of ibnetdiscover, or an osmtest.dat");
}

}  // namespace ibconform
