#include "harness/inventory/formats/inventory_file.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "harness/base/known_files.h"
#include "harness/base/standard_input.h"
#include "harness/base/text.h"
#include "harness/inventory/formats/bundle_record.h"
#include "harness/inventory/formats/ibnetdiscover.h"
#include "harness/inventory/formats/listed_links.h"
#include "harness/inventory/formats/osmtest_dat.h"
#include "harness/inventory/formats/port_list.h"
#include "harness/routing/formats/subnet_list.h"

namespace ibconform {
namespace {

// A full subnet is about 50 MB as we write it, and 150 MB once jq has indented it.
constexpr size_t max_inventory_bytes = 256 * mebibyte;

// From the first line that is neither blank nor a comment.
std::string_view start_of(std::string_view text) {
  while ((text = trim(text)).starts_with('#')) take_line(text);
  return text;
}

bool is_json(const TextFile& file) { return start_of(file.content).starts_with('{'); }

bool is_osmtest_dat(const TextFile& file) {
  return lower_case(start_of(file.content).substr(0, 7)) == "define_";
}

template <ScanForm Form>
bool is_scan(const TextFile& file) {
  return form_of_scan(file) == Form;
}

struct Format {
  bool (*recognises)(const TextFile&);
  Inventory (*parse)(const TextFile&);
  Knowledge knows;
  size_t max_bytes = max_inventory_bytes;
};

constexpr Format topology_format{
    is_scan<ScanForm::topology>,
    parse_ibnetdiscover,
    {.sa_records = false, .exact_names = false, .hidden_cables = false}};

// The first that recognises a file reads it.
constexpr Format formats[] = {
    {routing::is_subnet_list,
     inventory_of_subnet_list,
     {.sa_records = false, .exact_names = false, .hidden_cables = false, .lmc = false}},
    {is_json, parse_inventory_json, {}},
    {is_osmtest_dat, inventory_of_osmtest_dat, osmtest_dat_knowledge, max_osmtest_dat_bytes},
    topology_format,
    {is_scan<ScanForm::port_list>,
     parse_port_list,
     {.sa_records = false, .exact_names = false, .whole_nodes = false, .hidden_cables = false}},
};

const Format* format_of(const TextFile& file) {
  const auto* found =
      std::ranges::find_if(formats, [&](const Format& format) { return format.recognises(file); });
  return found == std::end(formats) ? nullptr : found;
}

// Only an osmtest.dat or a bundle may be larger. A pipe can be read only once, so it is judged
// afterwards.
size_t limit_for(const std::string& path) {
  if (std::error_code absent;
      is_standard_input(path) || !std::filesystem::is_regular_file(path, absent)) {
    return max_osmtest_dat_bytes;
  }
  std::string head(mebibyte / 16, '\0');
  std::ifstream(path).read(head.data(), static_cast<std::streamsize>(head.size()));
  const bool may_be_larger = lower_case(head).find("define_") != std::string::npos ||
                             head.find("ibconform-bundle") != std::string::npos;
  return may_be_larger ? max_osmtest_dat_bytes : max_inventory_bytes;
}

void require_a_cable(const Inventory& scan) {
  const auto is_cabled = [](const RecordedNode& node) {
    return std::ranges::any_of(node.ports, [](const auto& port) { return port.peer.has_value(); });
  };
  if (std::ranges::any_of(scan.nodes, is_cabled)) return;
  throw UsageError(scan.origin +
                   ": has no cable, so it tells nothing of the fabric: the port that recorded it "
                   "had no link, or the file is cut short\n"
                   "Record it again at a port that `ibstat` shows as LinkUp.");
}

Inventory read_as(const Format& format, const TextFile& file) {
  if (file.content.size() > format.max_bytes) {
    throw UsageError(
        fmt::format("{}: larger than the limit of {} MiB", file.path, format.max_bytes / mebibyte));
  }
  Inventory inventory = format.parse(file);
  inventory.origin = file.path;
  const Speed fastest = std::min(inventory.knows.fastest, format.knows.fastest);
  inventory.knows = format.knows;
  inventory.knows.fastest = fastest;
  if (!inventory.knows.sa_records) require_a_cable(inventory);
  return inventory;
}

void doubt_ports_without_lids(Inventory& scan) {
  size_t unconfigured = 0;
  for (const RecordedNode& node : scan.nodes) {
    for (const RecordedPort& port : node.ports) {
      unconfigured += port.guid != Guid{} && port.lid == Lid{};
    }
  }
  if (unconfigured == 0) return;
  scan.doubts.push_back("the scan may be incomplete: it has no LID for " +
                        count_of(unconfigured, "port"));
}

}  // namespace

Inventory read_topology(const std::string& path) {
  TextFile file = read_raw_file(path, limit_for(path));
  if (std::optional<Inventory> visited = inventory_of_bundle(file)) return std::move(*visited);
  file = as_text_file(std::move(file));
  const Format* format = format_of(file);
  if (!format) refuse_by_name(file, Wanted::record);
  // Such files are written by hand, and their reader can say which line is wrong.
  return read_as(format ? *format : topology_format, file);
}

std::optional<Inventory> parse_scan(const TextFile& file) {
  const Format* format = format_of(file);
  if (!format || format->knows.sa_records) return {};
  return read_as(*format, file);
}

Inventory read_inventory(const std::string& path) {
  TextFile file = read_raw_file(path, limit_for(path));
  if (std::optional<Inventory> visited = inventory_of_bundle(file)) return std::move(*visited);
  file = as_text_file(std::move(file));
  const Format* format = format_of(file);
  if (!format) {
    refuse_by_name(file, Wanted::record);
    throw file.error_at(1, start_of(file.content).empty()
                               ? "the file is empty"
                               : "expected an inventory from `ibconform snapshot`, the "
                                 "output of ibnetdiscover, opensm-subnet.lst or an osmtest.dat\n" +
                                     how_to_make(Wanted::record));
  }
  Inventory inventory = read_as(*format, file);
  if (!inventory.knows.sa_records) doubt_ports_without_lids(inventory);
  for (RecordedNode& node : inventory.nodes) {
    if (!inventory.knows.whole_nodes) node.port_count = 0;
    if (!node.guid_is_made_up) continue;
    throw UsageError(fmt::format("{}: node \"{}\" has no GUID, by which nodes are compared",
                                 file.path, printable(node.description.value_or(""))));
  }
  return inventory;
}

}  // namespace ibconform
