#include "harness/inventory/inventory_file.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/inventory/ibnetdiscover.h"
#include "harness/inventory/import_ibnetdiscover.h"
#include "harness/inventory/osmtest_dat.h"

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

}  // namespace

Inventory read_inventory(const std::string& path) {
  const TextFile file = read_text_file(path, max_osmtest_dat_bytes);
  const std::string_view start = start_of(file.content);
  if (lower_case(start.substr(0, 7)) == "define_") return inventory_of_osmtest_dat(file);
  if (file.content.size() > max_inventory_bytes) {
    throw UsageError(
        fmt::format("{}: larger than the limit of {} MiB", path, max_inventory_bytes / mebibyte));
  }
  if (start.starts_with('{')) return parse_inventory_json(file);
  if (looks_like_ibnetdiscover(file)) return inventory_of_ibnetdiscover(file);
  throw file.error_at(1, start.empty() ? "the file is empty"
                                       : "expected an inventory from `ibconform snapshot`, the "
                                         "output of ibnetdiscover, or an osmtest.dat");
}

}  // namespace ibconform
